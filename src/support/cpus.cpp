#include "support/cpus.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <thread>

#include "support/job.h"

namespace wavetank {
namespace {

uint32_t affinityCpus() {
  // One cpu_set_t holds 1024 CPUs, and the kernel refuses a mask shorter than its own.
  std::array<cpu_set_t, 8> sets{};
  if (sched_getaffinity(0, sizeof(sets), sets.data()) != 0) return std::thread::hardware_concurrency();
  return CPU_COUNT_S(sizeof(sets), sets.data());
}

// No limit is spelled "max" in v2 and -1 in v1.
std::optional<uint32_t> quotaOf(const std::filesystem::path& group, bool unified) {
  int64_t quota = 0;
  int64_t period = 0;
  if (unified) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return std::min<int64_t>((quota - 1) / period + 1, UINT32_MAX);
}

}  // namespace

std::optional<uint32_t> cgroupCpuLimit(const std::filesystem::path& membership,
                                       const std::filesystem::path& mount) {
  std::optional<uint32_t> limit;
  std::ifstream lines(membership);
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path)) {
    const bool unified = controllers.empty();
    if (!unified && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // In a container the process's own group is often the root of the mount, so go all the way up.
    const std::filesystem::path root = unified ? mount : mount / "cpu";
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      if (const auto quota = quotaOf(root / group, unified)) limit = std::min(*quota, limit.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return limit;
}

uint32_t usableCpus() {
  return std::max(1U, std::min(affinityCpus(), cgroupCpuLimit().value_or(UINT32_MAX)));
}

uint32_t fairShareOfCpus() {
  const uint32_t usable = usableCpus();
  if (ranksOnThisHost() == 1) return usable;
  // A launcher may have bound each rank to a part of the host already.
  const uint32_t all = std::min({static_cast<uint32_t>(sysconf(_SC_NPROCESSORS_ONLN)),
                                 cpusOfJob().value_or(UINT32_MAX), cgroupCpuLimit().value_or(UINT32_MAX)});
  return std::clamp(all / ranksOnThisHost(), 1U, usable);
}

}  // namespace wavetank
