#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/sweep/sweep.h"

namespace physim {

// The environment variable in which a task finds the ticket of its FolderPolicy.
constexpr const char* ticket_variable = "PHYSIM_SWEEP_TICKET";

// A sweep as a job array, of which each task is a shard.
struct SlurmJob {
  SweepSpec spec;
  SweepOptions options;
  int shards = 0;  // 0 for one per case, or as many as an array may have
  int jobs = 0;    // in each task; 0 for as many as Slurm gives it processors
  std::vector<std::string> sbatch_options;
};

struct Submission {
  std::string job_id;
  std::size_t shards = 0;
  int exit_code = 0;  // that of sbatch, which under --wait is that of the tasks
};

// It asks the cluster nothing, and so assumes Slurm's default limit on an array's size.
std::string slurm_script(const SweepCases& cases, const SlurmJob& job);

// Results that the sweep replaces stay until sbatch has accepted it.
Submission submit_to_slurm(const SweepCases& cases, const SlurmJob& job);

}  // namespace physim
