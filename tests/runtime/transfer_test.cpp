#include "runtime/transfer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "runtime/align.h"

namespace wavetank::runtime {
namespace {

// Enough to be shared between three threads, unevenly.
constexpr size_t kLargeCount = (size_t{13} << 20) / 4 + 3;

TEST(Transfer, RandomBoxesMatchALoopOverBytes) {
  std::mt19937 random(1);
  std::vector<uint8_t> from(2000);
  std::iota(from.begin(), from.end(), 0);
  for (int round = 0; round < 500; ++round) {
    const Extent extent{1 + random() % 9, 1 + random() % 5, 1 + random() % 4};
    const auto layOut = [&](const uint8_t* start) {
      const size_t rowPitch = extent.width + random() % 2;
      return Region{addressOf(start), rowPitch, rowPitch * (extent.height + random() % 2)};
    };
    std::vector<uint8_t> to(from.size(), 0xee);
    std::vector<uint8_t> expected = to;
    const CopyCommand command{layOut(to.data()), layOut(from.data()), extent};
    for (size_t z = 0; z < extent.depth; ++z)
      for (size_t y = 0; y < extent.height; ++y)
        for (size_t x = 0; x < extent.width; ++x)
          expected[x + y * command.to.rowPitch + z * command.to.slicePitch] =
              from[x + y * command.from.rowPitch + z * command.from.slicePitch];
    copy(command, 1);
    ASSERT_EQ(to, expected);
  }
}

TEST(Transfer, LargeCopiesAreRightEvenIfTheyOverlap) {
  std::vector<uint32_t> from(kLargeCount);
  std::iota(from.begin(), from.end(), 0);
  std::vector<uint32_t> to(kLargeCount);
  copy({{addressOf(to.data())}, {addressOf(from.data())}, {4 * kLargeCount}}, 4);
  ASSERT_EQ(to, from);
  copy({{addressOf(&to[1])}, {addressOf(to.data())}, {4 * (kLargeCount - 1)}}, 4);
  EXPECT_TRUE(std::equal(to.begin() + 1, to.end(), from.begin()));
}

TEST(Transfer, LargeFillsStopAtTheirEnds) {
  std::vector<uint32_t> to(kLargeCount + 2);
  fill({{addressOf(&to[1])}, {4 * kLargeCount}, 0x01020304, 4}, 4);
  EXPECT_EQ(std::ranges::count(to, 0x01020304), kLargeCount);
  EXPECT_EQ(to.front() | to.back(), 0U);
}

TEST(Transfer, ASpanThatOverflowsIsRefused) {
  EXPECT_EQ(spanOf({0, 10, 100}, {4, 3, 2}), 124U);
  EXPECT_EQ(spanOf({0, SIZE_MAX / 2, 0}, {4, 4, 1}), std::nullopt);
}

}  // namespace
}  // namespace wavetank::runtime
