// How many CPUs this process may use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace wavetank {

// The smaller of the affinity mask's size and the cgroup's quota; at least 1.
uint32_t usableCpus();

// Those of them that are this process's share, if several ranks of a job run on the host.
uint32_t fairShareOfCpus();

// The tightest CPU quota, rounded up, of the cgroups (v1 or v2) listed in `membership` and their parents.
std::optional<uint32_t> cgroupCpuLimit(const std::filesystem::path& membership = "/proc/self/cgroup",
                                       const std::filesystem::path& mount = "/sys/fs/cgroup");

}  // namespace wavetank
