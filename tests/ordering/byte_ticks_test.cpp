#include "check/order/byte_ticks.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "common/random.h"

namespace wavetank::check {
namespace {

constexpr uintptr_t kBytes = 200;

std::vector<Range> randomRanges(test::Random& random) {
  std::vector<Range> ranges;
  for (uintptr_t start = random.below(kBytes); start < kBytes;
       start = ranges.back().end + 1 + random.below(60))
    ranges.push_back({start, std::min<uintptr_t>(start + 1 + random.below(30), kBytes)});
  return ranges;
}

TEST(ByteTicks, AgreesWithATickForEachByte) {
  test::Random random(1);
  ByteTicks ticks;
  std::array<uint64_t, kBytes> expected{};
  for (uint64_t tick = 1; tick <= 3000; ++tick) {
    const std::vector<Range> added = randomRanges(random);
    ticks.add(RangeList(added), tick);
    for (const Range& range : added) std::fill(&expected[range.start], expected.begin() + range.end, tick);

    const std::vector<Range> asked = randomRanges(random);
    const uint64_t known = tick - random.below(std::min<uint64_t>(tick, 12));
    Overlap overlap;
    for (const Range& range : asked) {
      for (uintptr_t byte = range.start; byte < range.end; ++byte) {
        if (expected[byte] <= known) continue;
        if (overlap.bytes++ == 0) overlap.first = {byte, byte};
        if (overlap.first.end == byte) ++overlap.first.end;
        overlap.tick = std::max(overlap.tick, expected[byte]);
      }
    }
    const Overlap found = ticks.after(known, asked);
    ASSERT_EQ(std::tie(found.bytes, found.first.start, found.first.end, found.tick),
              std::tie(overlap.bytes, overlap.first.start, overlap.first.end, overlap.tick));
  }
}

TEST(ByteTicks, ForgetsTheOldestPastItsLimitAndSaysSo) {
  constexpr uint64_t kTicks = 4 * ByteTicks::kMaxRuns;
  ByteTicks ticks;
  for (uint64_t tick = 1; tick <= kTicks; ++tick) ticks.add({Range{tick, tick + 1}}, tick);
  const std::array oldest{Range{1, 2}};
  const std::array latest{Range{kTicks, kTicks + 1}};
  EXPECT_LE(ticks.runs(), ByteTicks::kMaxRuns + 2);
  EXPECT_TRUE(ticks.mayHaveForgotten(0, oldest));
  EXPECT_FALSE(ticks.mayHaveForgotten(kTicks - 1, oldest));
  EXPECT_FALSE(ticks.mayHaveForgotten(0, latest));
  EXPECT_EQ(ticks.after(0, latest).tick, kTicks);
}

}  // namespace
}  // namespace wavetank::check
