#include "support/cpus.h"

#include <sched.h>

#include "support/helpers.h"

namespace wavetank {
namespace {

TEST(Cgroup, V2TakesTheTightestParentAndRoundsUp) {
  const test::TemporaryFolder mount;
  mount.write("a/cpu.max", "250000 100000\n");
  mount.write("a/b/cpu.max", "800000 100000\n");
  mount.write("a/b/c/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroupCpuLimit(mount.write("self", "0::/a/b/c\n"), mount.path()), 3);
}

TEST(Cgroup, V1InAContainerThatSeesOnlyItsOwnGroup) {
  const test::TemporaryFolder mount;
  mount.write("cpu/cpu.cfs_quota_us", "50000\n");
  mount.write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroupCpuLimit(mount.write("self", "5:cpuset:/x\n4:cpu,cpuacct:/docker/1\n"), mount.path()), 1);
  EXPECT_EQ(cgroupCpuLimit(mount.write("self", "5:cpuset:/x\n"), mount.path()), std::nullopt);
}

TEST(Cgroup, NoQuotaIsNoLimit) {
  const test::TemporaryFolder mount;
  mount.write("cpu.max", "max 100000\n");
  mount.write("cpu/cpu.cfs_quota_us", "-1\n");
  mount.write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroupCpuLimit(mount.write("self", "1:cpu:/\n0::/\n"), mount.path()), std::nullopt);
  EXPECT_EQ(cgroupCpuLimit(mount.path() / "absent", mount.path()), std::nullopt);
}

TEST(UsableCpus, FollowsAffinity) {
  cpu_set_t before;
  ASSERT_EQ(sched_getaffinity(0, sizeof(before), &before), 0);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
  EXPECT_EQ(usableCpus(), 1);
  ASSERT_EQ(sched_setaffinity(0, sizeof(before), &before), 0);
}

}  // namespace
}  // namespace wavetank
