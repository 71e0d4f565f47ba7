#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/simulation/simulation.h"
#include "io/scenario/input_error.h"

// Every function here throws InputError on bad input.
namespace physim {

// What the command line changes, as typed: a number may be an expression, such as "1/240". They apply in this order.
// A new method keeps those of the file's options that it uses too.
struct Overrides {
  std::optional<std::string> integrator, solver, coordinates, dt, duration, steps;
  std::vector<std::string> set;  // PATH=VALUE, with the value in YAML
  bool is_for_poses = false;     // nothing will move, so a model's joints stay free even where no mass hangs on them
};

struct RecordSettings {
  std::uint64_t every = 1;
  bool contacts = true;
  std::vector<int> bodies;  // indices in scenario order, with the default filled in
  int compression = 0;      // deflate level, 0 to 9
};

// An expression about the running simulation, which an Observer evaluates.
struct Observed {
  std::string text;
  std::string place;  // "file:line:column: key", for messages
};

struct Measure {
  enum class Kind { last, max, min, mean, rms, integral };
  std::string name;
  Kind kind = Kind::last;
  Observed expression;
  double from = 0, to = infinity;  // s: the window of a statistic
};

// How `physim test` compares a scenario with its golden, where the command line does not say.
struct GoldenSettings {
  std::optional<double> absolute, relative;  // tolerances
  std::optional<double> until;               // s
};

struct ScenarioInput;

// A scenario whose keys and values have been read; validation.h says whether it can run.
// Any number of threads may simulate it at once.
struct Scenario {
  std::string name, description;
  Scene scene;
  std::uint64_t steps = 0;
  RecordSettings record;
  std::optional<Observed> stop_when;
  std::vector<Measure> measures;
  std::vector<Observed> expect;
  std::vector<std::pair<std::string, double>> params;
  std::vector<std::string> warnings;         // about its models, conditions and forces
  std::vector<std::string> drawn_params;     // those whose own formula draws a random number
  std::map<std::string, std::string> units;  // for labels, by the name of a param, measure or signal
  GoldenSettings golden;
  std::shared_ptr<const ScenarioInput> input;  // what it was resolved from

  // YAML with overrides applied, `repeat` expanded, meshes written out and every default filled in. Run again, it
  // gives the same bits. Its length is always one line, `steps: N`. It is made anew by each call.
  std::string resolved_text() const;

  // The engine's complaint about `scene`, with the file, line, key and item that it is about.
  InputError located(const SceneError& error) const;
};

// A resolved text without its `steps` line: two runs can continue one another if these are equal.
std::string without_length(std::string_view resolved_text);

// A stored resolved text as this release would write it. An older one wrote the same scenario with fewer keys.
std::string resolved_again(std::string_view resolved_text, const std::filesystem::path& file);

// Simulation(scenario.scene, options), with its errors located. A command starts from a StartedScenario.
Simulation start_simulation(const Scenario& scenario, const RunOptions& options = {});

// A parsed scenario file. It is constant and cheap to copy, and any number of threads may resolve it at once.
class ScenarioSource {
 public:
  // "-" is standard input, whose scenario is named "stdin".
  static ScenarioSource from_file(const std::filesystem::path& file);
  // `file` appears in messages, gives the default name, and is where relative mesh files are looked for.
  static ScenarioSource from_text(std::string_view text, const std::filesystem::path& file);

  Scenario resolve(const Overrides& overrides = {}) const;

  // Throws unless `--set path=...` after these overrides would name a key that the scenario has or may have.
  void check_path(std::string_view path, const Overrides& overrides = {}) const;

  // The bytes that were read.
  const std::string& text() const;

  struct Parsed;

 private:
  explicit ScenarioSource(std::shared_ptr<const Parsed> parsed) : parsed_(std::move(parsed)) {}
  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace physim
