#include "runtime/arena.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "runtime/align.h"
#include "runtime/host_memory.h"
#include "runtime/sizes.h"

namespace wavetank::runtime {
namespace {

size_t mappingCount() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

// A field of /proc/self/status, in kB.
long statusField(const std::string& name) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != name) continue;
  long value = -1;
  status >> value;
  return value;
}

bool isMapped(uintptr_t address) { return isAccessible(address, 1, Access::Read); }

bool isResident(uintptr_t address) {
  unsigned char state = 0;
  return mincore(pointerTo(alignDown(address, kPageSize)), kPageSize, &state) == 0 && (state & 1) != 0;
}

TEST(Arena, LargeBlocksHaveGapsAndVanishWhenReleased) {
  Arena arena({});
  const uintptr_t first = arena.allocate(kMiB, 256);
  const uintptr_t second = arena.allocate(kMiB, 256);
  for (const uintptr_t block : {first, second}) {
    EXPECT_TRUE(isAccessible(block, kMiB, Access::Write));
    EXPECT_FALSE(isMapped(block - 1));
    EXPECT_FALSE(isMapped(block + kMiB));
  }
  arena.release(first, kMiB);
  EXPECT_FALSE(isMapped(first));
  EXPECT_TRUE(isAccessible(second, kMiB, Access::Write));
}

TEST(Arena, SmallBlocksShareASlabWithRedZones) {
  Arena arena({});
  const uintptr_t first = arena.allocate(100, 256);
  const uintptr_t second = arena.allocate(100, 256);
  EXPECT_GE(second, first + 100 + Arena::kRedZone);
  EXPECT_LT(second, first + kPageSize);
  EXPECT_EQ(second % 256, 0U);
}

TEST(Arena, APageOfASlabGoesWithItsLastBlock) {
  Arena arena({});
  const uintptr_t first = arena.allocate(8, 256);
  const uintptr_t second = arena.allocate(8, 256);
  *pointerTo(second) = std::byte{7};
  arena.release(first, 8);
  EXPECT_EQ(*pointerTo(second), std::byte{7});
  arena.release(second, 8);
  EXPECT_FALSE(isResident(second));
}

TEST(Arena, AddressesAreNotReused) {
  Arena arena({});
  for (const size_t size : {size_t{64}, kMiB}) {
    uintptr_t previous = 0;
    for (int i = 0; i < 1000; ++i) {
      const uintptr_t block = arena.allocate(size, 256);
      ASSERT_GT(block, previous);
      arena.release(block, size);
      previous = block;
    }
  }
}

TEST(Arena, PagesAreCommittedOnFirstTouch) {
  Arena arena({});
  const size_t size = size_t{1} << 40;
  const uintptr_t block = arena.allocate(size, 256);
  ASSERT_NE(block, 0U);
  *pointerTo(block + size - 1) = std::byte{1};
  EXPECT_TRUE(isResident(block + size - 1));
  EXPECT_FALSE(isResident(block + size - 1 - kPageSize));
}

TEST(Arena, StaysWithinItsShareOfMappings) {
  Arena arena({.maxSlabs = 50});
  std::vector<uintptr_t> blocks(5000);
  const size_t before = mappingCount();
  for (uintptr_t& block : blocks) ASSERT_NE(block = arena.allocate(Arena::kLargeBlock, 256), 0U);
  for (size_t i = 0; i < blocks.size(); i += 2) arena.release(blocks[i], Arena::kLargeBlock);
  EXPECT_LE(mappingCount(), before + size_t{2} * 52);
}

TEST(Arena, LeavesNoPageTablesBehind) {
  Arena arena({});
  const long before = statusField("VmPTE:");
  for (int i = 0; i < 5000; ++i) {
    const uintptr_t block = arena.allocate(Arena::kLargeBlock, 256);
    *pointerTo(block) = std::byte{1};
    arena.release(block, Arena::kLargeBlock);
  }
  EXPECT_LT(statusField("VmPTE:") - before, 1000);  // a table for each would be 20,000 kB
}

TEST(Arena, RefusesWhatCannotFit) {
  Arena arena({.bytes = 64 * kMiB});
  EXPECT_EQ(arena.allocate(SIZE_MAX, 256), 0U);
  EXPECT_NE(arena.allocate(40 * kMiB, 256), 0U);
  EXPECT_EQ(arena.allocate(40 * kMiB, 256), 0U);
}

// The arena is small enough to be used up many times over.
TEST(Arena, RandomUseNeverOverlapsOrLosesBytes) {
  Arena arena({.bytes = 512 * kMiB, .maxSlabs = 8});
  std::mt19937 random(1);
  std::map<uintptr_t, size_t> live;
  for (int step = 0; step < 10000; ++step) {
    if (live.size() > random() % 24) {
      const auto victim = std::next(live.begin(), static_cast<long>(random() % live.size()));
      const auto [block, size] = *victim;
      ASSERT_EQ(*pointerTo(block) & *pointerTo(block + size - 1), std::byte{0xff});
      arena.release(block, size);
      live.erase(victim);
      continue;
    }
    const size_t size = 1 + random() % (random() % 2 == 0 ? 9000 : kMiB);
    const uintptr_t block = arena.allocate(size, 256);
    ASSERT_TRUE(arena.contains(block));
    const auto next = live.lower_bound(block);
    ASSERT_TRUE(next == live.end() || block + size <= next->first);
    ASSERT_TRUE(next == live.begin() || std::prev(next)->first + std::prev(next)->second <= block);
    ASSERT_EQ(*pointerTo(block) | *pointerTo(block + size - 1), std::byte{0});
    *pointerTo(block) = *pointerTo(block + size - 1) = std::byte{0xff};
    live.emplace(block, size);
  }
}

}  // namespace
}  // namespace wavetank::runtime
