#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/results/output_file.h"
#include "io/results/result_header.h"
#include "io/results/result_reader.h"
#include "run/single/run_state.h"

// What a run must know of its output file before it touches it. Each function throws FileError to refuse the run.
namespace physim {

// Refuses to replace what is not a result, unless forced. Returns whether an earlier result is there.
bool check_replaceable(const std::filesystem::path& file, bool force);

// Refuses a run whose frames cannot fit, and says what would.
void check_room(const OutputFile& output, const ResultHeader& header);

// A point in an earlier result from which the run goes on as if it had never ended there.
struct Resumption {
  Checkpoint engine;
  RunState state;  // its frames are those to keep: without the last one, if only the break put that there
  bool nothing_to_do = false;
};

// Refuses a scenario that differs in more than its length. Without a usable checkpoint it warns and gives nothing: the
// run then starts again, and comes to the same bits.
std::optional<Resumption> find_resumption(const ResultReader& earlier, const ResultHeader& header,
                                          const std::function<void(const std::string&)>& warn);

}  // namespace physim
