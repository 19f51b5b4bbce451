#include "check/kernel/spread.h"

#include <gtest/gtest.h>

#include <set>

#include "common/random.h"

namespace wavetank::check {
namespace {

using LaneValues = std::array<uint64_t, ir::kWaveSize>;

// Evenly spaced values, rows of them, or any, and often about where 32 bits wrap round.
struct RandomLanes {
  RandomLanes(test::Random& random, uint64_t bytes) {
    const uint64_t edge = random.pick(std::array<uint64_t, 4>{0, 1U << 31U, 1ULL << 32U, 1 << 20});
    const uint64_t first = edge + random.below(600) - 300 + (bytes == 8 ? 1ULL << 40U : 0);
    const int64_t stride = random.pick(std::array<int64_t, 8>{0, 1, 1, 4, 12, -1, 1 << 23, 1 << 29});
    const uint32_t pattern = random.below(5);
    for (uint32_t lane = 0; lane < ir::kWaveSize; lane++) {
      const uint64_t value = first + (pattern < 2    ? stride * lane
                                      : pattern == 2 ? lane / 16 * 100 + lane % 16 * stride
                                      : pattern == 3 ? random.below(500)
                                                     : random.next() >> 30U);
      narrow[lane] = static_cast<uint32_t>(value);
      values[lane] = bytes == 8 ? value : narrow[lane];
    }
    const void* elements = bytes == 8 ? static_cast<const void*>(values.data()) : narrow.data();
    lanes = pattern == 0 ? ir::Lanes{nullptr, values[0], stride, bytes} : ir::Lanes{elements, 0, 0, bytes};
  }

  LaneValues values{};
  std::array<uint32_t, ir::kWaveSize> narrow{};
  ir::Lanes lanes;
};

uint64_t someLanes(test::Random& random) {
  const uint64_t any = random.oneIn(2) ? random.next() : UINT64_MAX << random.below(64) >> random.below(8);
  return random.oneIn(2) ? UINT64_MAX : any | uint64_t{1} << random.below(64);
}

void expectAddresses(const Spread& spread, const LaneValues& addresses) {
  std::set<uint64_t> bytes;
  forEachLane(spread.lanes, [&](uint32_t lane) {
    EXPECT_EQ(spread.at(lane), addresses[lane]) << "lane " << lane;
    for (uint32_t i = 0; i < spread.bytes; i++) bytes.insert(addresses[lane] + i);
  });
  ASSERT_EQ(spread.start, *bytes.begin());
  ASSERT_EQ(spread.end, *bytes.rbegin() + 1);
  std::set<uint64_t> inRuns;
  ASSERT_TRUE(spread.everyRun([&](uint64_t start, uint64_t end) {
    if (end - start > bytes.size()) return false;
    for (; start < end; start++) inRuns.insert(start);
    return true;
  }));
  EXPECT_EQ(inRuns, bytes);
}

TEST(Spread, AgreesWithEachLanesOwnAddress) {
  test::Random random(1);
  for (int round = 0; round < 3000 && !HasFailure(); round++) {
    SCOPED_TRACE(round);
    const RandomLanes given(random, random.oneIn(2) ? 4 : 8);
    const auto addressesAt = [&](int64_t offset) {
      LaneValues addresses = given.values;
      for (uint64_t& address : addresses)
        address = given.lanes.bytes == 8 ? address + offset : static_cast<uint32_t>(address + offset);
      return addresses;
    };
    const int64_t offset = int64_t{random.below(200)} - 100;
    Spread::Storage storage{};
    Spread spread(given.lanes, offset, 1U << random.below(5), someLanes(random), storage);
    expectAddresses(spread, addressesAt(offset));
    const uint32_t distance = random.below(400);
    if (spread.move(distance, 1U << random.below(5), given.lanes))
      expectAddresses(spread, addressesAt(offset + distance));
  }
}

TEST(Spread, AgreesWithEachLanesOwnIndex) {
  test::Random random(2);
  for (int round = 0; round < 3000 && !HasFailure(); round++) {
    SCOPED_TRACE(round);
    const RandomLanes indices(random, 4);
    const uint64_t base = (uint64_t{1} << 50U) + random.below(1000);
    const uint32_t scale = random.pick(std::array{1U, 4U, 8U, 12U, 1U << 16U});
    LaneValues addresses = indices.values;
    for (uint64_t& address : addresses) address = base + int64_t{static_cast<int32_t>(address)} * scale;
    Spread::Storage storage{};
    expectAddresses(Spread({base, indices.lanes, scale}, 1U << random.below(5), someLanes(random), storage),
                    addresses);
  }
}

}  // namespace
}  // namespace wavetank::check
