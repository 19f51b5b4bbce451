#include "check/kernel/byte_set.h"

#include <gtest/gtest.h>

#include "check/order/byte_ticks.h"
#include "common/random.h"

namespace wavetank::check {
namespace {

constexpr uintptr_t kSetBase = (uintptr_t{1} << 40U) + 12;
constexpr size_t kSetBytes = 200'000;

std::vector<Range> rangesWhere(const std::vector<bool>& touched) {
  std::vector<Range> ranges;
  for (size_t i = 0; i < touched.size(); i++) {
    if (!touched[i]) continue;
    if (i == 0 || !touched[i - 1]) ranges.push_back({kSetBase + i, 0});
    ranges.back().end = kSetBase + i + 1;
  }
  return ranges;
}

// Evenly spaced lanes, rows of them, or any, and then the same again a little further on.
void addRandomAccesses(test::Random& random, ByteSet& set, std::vector<bool>& touched) {
  const uint32_t bytes = random.pick(std::array{1U, 2U, 4U, 8U, 12U, 16U});
  const int64_t stride = random.oneIn(2) ? bytes : int64_t{random.below(90)} - 10;
  const uint64_t lanes = random.oneIn(2) ? UINT64_MAX : random.next() | uint64_t{1} << random.below(64);
  const uintptr_t first = kSetBase + 1000 + random.below(kSetBytes - 30'000);
  const uint32_t pattern = random.below(4);
  std::array<uint64_t, ir::kWaveSize> addresses{};
  for (uint32_t lane = 0; lane < ir::kWaveSize; lane++) {
    addresses[lane] = first + (pattern < 2    ? stride * lane
                               : pattern == 2 ? lane / 16 * 5000 + lane % 16 * bytes
                                              : random.below(20'000));
  }
  const ir::Lanes given = pattern == 0 ? ir::Lanes{nullptr, first, stride} : ir::Lanes{addresses.data()};
  const auto expect = [&](int64_t offset, uint32_t count) {
    forEachLane(lanes, [&](uint32_t lane) {
      std::fill_n(touched.begin() + static_cast<ptrdiff_t>(addresses[lane] + offset - kSetBase), count, true);
    });
  };
  Spread::Storage storage{};
  Spread spread(given, -8, bytes, lanes, storage);
  set.add(spread);
  expect(-8, bytes);
  const uint32_t otherBytes = 1U << random.below(5);
  ASSERT_TRUE(spread.move(500, otherBytes, given));
  set.add(spread);
  expect(492, otherBytes);
}

TEST(ByteSet, AgreesWithABitForEachByte) {
  test::Random random(1);
  Block block;
  block.base = kSetBase;
  block.size = kSetBytes;
  for (int round = 0; round < 40; round++) {
    std::vector<bool> touched(kSetBytes);
    std::array sets{ByteSet(block), ByteSet(block)};
    for (int left = round * 2; left >= 0; left--) addRandomAccesses(random, sets[random.below(2)], touched);
    const size_t start = random.below(kSetBytes - 5000);
    sets[0].add(kSetBase + start, kSetBase + start + 5000);
    std::fill_n(touched.begin() + static_cast<ptrdiff_t>(start), 5000, true);
    sets[0].absorb(sets[1]);
    ASSERT_EQ(sets[0].take().list(), rangesWhere(touched)) << "round " << round;
  }
}

RangeList everyOtherWord(uintptr_t from) {
  Block block;
  block.base = kSetBase;
  block.size = kSetBytes;
  ByteSet set(block);
  for (uintptr_t at = from; at < 80'000; at += 8) set.add(kSetBase + at, kSetBase + at + 4);
  return set.take();
}

TEST(ByteSet, GivesMapsThatKeepTheirTicksUnlisted) {
  const auto tickAt = [](const ByteTicks& ticks, uintptr_t offset) {
    return ticks.after(0, std::array{Range{kSetBase + offset, kSetBase + offset + 1}}).tick;
  };
  ASSERT_NE(everyOtherWord(0).map(), nullptr);
  ByteTicks ticks;
  ticks.add(everyOtherWord(4), 1);
  ticks.add(everyOtherWord(0), 2);
  ticks.add(everyOtherWord(0), 3);
  EXPECT_EQ(tickAt(ticks, 40'004), 1);
  EXPECT_EQ(tickAt(ticks, 40'000), 3);
  ticks.add(everyOtherWord(4), 4);
  ticks.dropUpTo(3);
  EXPECT_EQ(tickAt(ticks, 40'000), 0);
  EXPECT_EQ(tickAt(ticks, 40'004), 4);
}

}  // namespace
}  // namespace wavetank::check
