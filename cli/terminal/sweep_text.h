#pragma once

#include "run/cluster/slurm.h"

// What `physim sweep` prints on stdout, for people or as JSON.
namespace physim {

// The cases of the shard, and what is wrong with each. Returns how many are not valid.
std::size_t print_cases(const SweepCases& cases, Shard shard, bool json);

void print_sweep_report(const SweepReport& report, const SweepOptions& options, bool json);
void print_submission(const Submission& submission, std::size_t cases, const std::string& folder, bool json);

}  // namespace physim
