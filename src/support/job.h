// This process's place in an MPI or Slurm job, as its launcher's variables tell it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace wavetank {

std::optional<uint32_t> rankOfProcess();
// 0 if unknown.
uint32_t ranksInJob();
// At least 1.
uint32_t ranksOnThisHost();
// What Slurm has given the job on this host.
std::optional<uint32_t> cpusOfJob();

std::string hostName();
// Empty outside a job.
std::string jobName();

}  // namespace wavetank
