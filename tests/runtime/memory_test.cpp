#include "runtime/memory.h"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <array>

#include "runtime/align.h"
#include "runtime/host_memory.h"
#include "runtime/sizes.h"

namespace wavetank::runtime {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Memory, EachDeviceRunsOutByItself) {
  Memory memory({.devices = 2, .deviceBytes = 3 * kMiB});
  const AllocationRef first = memory.allocate({.size = 2 * kMiB});
  EXPECT_EQ(memory.freeBytes(0), kMiB);
  EXPECT_EQ(memory.allocate({.size = kMiB + 1}), nullptr);
  EXPECT_NE(memory.allocate({.size = 3 * kMiB, .device = 1}), nullptr);
  EXPECT_NE(memory.allocate({.size = 8 * kMiB, .kind = MemoryKind::Pinned}), nullptr);
  EXPECT_TRUE(memory.free(*first));
  EXPECT_FALSE(memory.free(*first));
  EXPECT_EQ(memory.freeBytes(0), 3 * kMiB);
}

TEST(Memory, FindsAnAllocationByAnyOfItsBytes) {
  Memory memory({.deviceBytes = kMiB});
  const AllocationRef allocation = memory.allocate({.size = 10});
  EXPECT_EQ(memory.find(allocation->base + 9), allocation);
  EXPECT_EQ(memory.find(allocation->base + 10), nullptr);
  EXPECT_EQ(memory.find(allocation->base - 1), nullptr);
}

TEST(Memory, FreedPagesLastAsLongAsAReference) {
  Memory memory({.deviceBytes = kMiB});
  AllocationRef allocation = memory.allocate({.size = kMiB});
  const uintptr_t base = allocation->base;
  memory.free(*allocation);
  EXPECT_EQ(memory.find(base), nullptr);
  EXPECT_TRUE(isAccessible(base, kMiB, Access::Write));
  allocation.reset();
  EXPECT_FALSE(isAccessible(base, 1, Access::Read));
  EXPECT_TRUE(memory.isReserved(base));
}

TEST(Memory, AdoptedRangesCannotOverlap) {
  Memory memory({});
  std::array<char, 100> bytes{};
  const auto adopt = [&](size_t offset, size_t size) {
    return memory.adopt({.base = addressOf(&bytes[offset]), .size = size, .kind = MemoryKind::Registered});
  };
  EXPECT_NE(adopt(40, 20), nullptr);
  EXPECT_EQ(adopt(30, 11), nullptr);
  EXPECT_EQ(adopt(59, 5), nullptr);
  EXPECT_EQ(adopt(0, 100), nullptr);
  EXPECT_NE(adopt(30, 10), nullptr);
  EXPECT_NE(adopt(60, 10), nullptr);
}

TEST(Memory, DescribesAnAddressByTheNearestAllocation) {
  Memory memory({.deviceBytes = 8 * kMiB});
  EXPECT_FALSE(memory.nearest(16));
  const AllocationRef live = memory.allocate({.size = 100000});
  const AllocationRef freed = memory.allocate({.size = 200000, .kind = MemoryKind::Managed});
  memory.free(*freed);
  EXPECT_THAT(
      memory.nearest(live->base + 100016)->describe(),
      AllOf(HasSubstr("16 bytes past the end"), HasSubstr("100000-byte device"), Not(HasSubstr("freed"))));
  EXPECT_THAT(memory.nearest(live->base - 4)->describe(), HasSubstr("4 bytes before"));
  EXPECT_THAT(memory.nearest(freed->base + 8)->describe(),
              AllOf(HasSubstr("8 bytes into"), HasSubstr("200000-byte managed"), HasSubstr("was freed")));
}

TEST(HostMemory, OneBadPageAnywhereIsFound) {
  for (const size_t size : {4 * kPageSize, 16 * kMiB}) {
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uintptr_t start = addressOf(pages);
    EXPECT_TRUE(isAccessible(start, size, Access::Write));
    mprotect(pointerTo(start + size / 2), kPageSize, PROT_READ);
    EXPECT_TRUE(isAccessible(start, size, Access::Read));
    EXPECT_FALSE(isAccessible(start, size, Access::Write));
    munmap(pointerTo(start + size / 2), kPageSize);
    EXPECT_TRUE(isAccessible(start, size / 2, Access::Read));
    EXPECT_FALSE(isAccessible(start, size / 2 + 1, Access::Read));
    EXPECT_FALSE(isAccessible(start, SIZE_MAX, Access::Read));
    munmap(pages, size);
  }
}

TEST(Memory, AnAliasReachesHostMemoryThatIsProtected) {
  Memory memory({.deviceBytes = kMiB, .aliasHostMemory = true});
  for (const size_t size : {size_t{16}, kMiB}) {
    const AllocationRef pinned = memory.allocate({.size = size, .kind = MemoryKind::Pinned}, kPageSize);
    std::byte* bytes = pointerTo(pinned->base);
    ASSERT_EQ(mprotect(bytes, kPageSize, PROT_NONE), 0);
    *pointerTo(memory.unprotected(pinned->base + 3)) = std::byte{42};
    ASSERT_EQ(mprotect(bytes, kPageSize, PROT_READ | PROT_WRITE), 0);
    EXPECT_EQ(bytes[3], std::byte{42});
  }
  const AllocationRef device = memory.allocate({.size = 16});
  EXPECT_EQ(memory.unprotected(device->base), device->base);
}

}  // namespace
}  // namespace wavetank::runtime
