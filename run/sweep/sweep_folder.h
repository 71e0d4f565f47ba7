#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "run/sweep/journal.h"
#include "run/sweep/sweep_cases.h"

namespace physim {

// Every `count`th case, from case `index` on.
struct Shard {
  std::size_t index = 0, count = 1;

  // "I/N". Throws InputError.
  static Shard parse(const std::string& text);
};

// How the folder may differ from the sweep that is to use it.
struct FolderPolicy {
  bool resume = false;  // it may hold another version, whose results are kept where they still apply
  bool force = false;   // it may hold any sweep, whose results are then removed
  // From SweepFolder::reserve(). The first claim that shows it removes the results, and later ones leave them alone.
  std::string ticket;
};

// The cases in summary.csv, and those of them that statistics.csv covers.
struct SweepTables {
  std::size_t rows = 0, sound_cases = 0;
};

// A sweep's files. Each shard appends its cases' rows to a journal of its own in `.sweep`, so that no kill loses a
// finished case and no two machines write one file. The last shard to finish merges the journals into summary.csv
// and statistics.csv. Throws FileError.
class SweepFolder {
 public:
  SweepFolder(std::filesystem::path folder, const SweepCases& cases, FolderPolicy policy);

  // Refuses a folder that holds something else, and changes nothing.
  void check() const { refuse_unless_allowed(inspect()); }

  // Makes the folder this sweep's, starts the shard's journal, and gives the earlier records.
  CaseRecords claim(Shard shard);

  // For a sweep that a scheduler has yet to accept: refuses what claim() would, and removes nothing. If results must
  // go, it gives a ticket for the shards' policy, and otherwise an empty text.
  std::string reserve() const;
  // These do nothing once a shard has used the ticket. One removes the results, and the other the ticket alone.
  void redeem(const std::string& ticket) const;
  void withdraw(const std::string& ticket) const;

  void record(const CaseRecord& record) { journal_->append(record.line()); }
  // Ends the journal. Gives nothing if the tables are left to another shard.
  std::optional<SweepTables> finish(Shard shard);

  std::filesystem::path case_file(std::size_t index) const;
  // Where a finished case that runs again is written until it ends, and where the result of a case that cannot be read
  // waits until it can.
  std::filesystem::path rerun_file(std::size_t index) const;
  std::filesystem::path spare_file(std::size_t index) const;
  std::filesystem::path summary_file() const { return folder_ / "summary.csv"; }
  std::filesystem::path statistics_file() const { return folder_ / "statistics.csv"; }

 private:
  enum class Contents : std::uint8_t { nothing, same, other_version, foreign };

  Contents inspect() const;
  void refuse_unless_allowed(Contents contents) const;
  bool must_clear(Contents contents) const;
  void refuse_if_in_use() const;
  std::filesystem::path ticket_file(const std::string& ticket) const;
  void use_ticket(const std::string& ticket) const;
  void clear() const;
  void write_identity() const;
  std::vector<std::filesystem::path> journals() const;
  bool is_in_use() const;
  CaseRecords read_records() const;
  SweepTables gather() const;

  std::filesystem::path folder_, state_;
  const SweepCases& cases_;
  FolderPolicy policy_;
  std::optional<LockedFile> journal_;
};

}  // namespace physim
