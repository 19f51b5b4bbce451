#include "support/job.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cstdlib>

#include "support/environment.h"
#include "support/text.h"

namespace wavetank {
namespace {

std::optional<uint32_t> leadingNumber(std::string_view text) {
  uint32_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

// Slurm's names come last: under mpirun within a Slurm job, they describe only the launcher.
std::optional<uint32_t> firstNumberIn(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const std::optional<uint32_t> number = leadingNumber(environmentValue(name))) return number;
  }
  return std::nullopt;
}

// "8(x2),4" stands for 8, 8 and 4.
std::optional<uint32_t> slurmTasksOnNode() {
  uint32_t node = firstNumberIn({"SLURM_NODEID"}).value_or(0);
  for (std::string_view list = environmentValue("SLURM_STEP_TASKS_PER_NODE"); !list.empty();) {
    const std::string_view item = list.substr(0, list.find(','));
    const size_t times = item.find("(x");
    const uint32_t nodes = times == item.npos ? 1 : leadingNumber(item.substr(times + 2)).value_or(1);
    if (node < nodes) return leadingNumber(item);
    node -= nodes;
    list.remove_prefix(std::min(item.size() + 1, list.size()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint32_t> rankOfProcess() {
  return firstNumberIn({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "PALS_RANKID",
                        "SLURM_PROCID"});
}

uint32_t ranksInJob() {
  return firstNumberIn({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS",
                        "SLURM_NTASKS"})
      .value_or(0);
}

uint32_t ranksOnThisHost() {
  const std::optional<uint32_t> ranks = firstNumberIn(
      {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE"});
  return std::max(ranks ? *ranks : slurmTasksOnNode().value_or(1), 1U);
}

std::optional<uint32_t> cpusOfJob() { return firstNumberIn({"SLURM_CPUS_ON_NODE"}); }

std::string hostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), HOST_NAME_MAX);
  return validUtf8(name.data());
}

std::string jobName() {
  std::string job;
  for (const char* name : {"SLURM_JOB_ID", "SLURM_STEP_ID", "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}) {
    if (!environmentValue(name).empty()) job.append(job.empty() ? "" : ".").append(environmentValue(name));
  }
  return validUtf8(job);
}

}  // namespace wavetank
