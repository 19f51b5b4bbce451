// Expected values come from the host compiler's own half type.
#include "ir/evaluate.h"

#include <gtest/gtest.h>

#include <random>

namespace wavetank::ir {
namespace {

TEST(Evaluate, WidensEveryHalf) {
  for (uint32_t half = 0; half <= UINT16_MAX; half++) {
    const auto expected = static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(half)));
    ASSERT_EQ(lane::halfToFloat(half), std::bit_cast<uint32_t>(expected)) << half;
  }
}

TEST(Evaluate, RoundsFloatsToHalvesAtAndBesideEveryTie) {
  std::mt19937 random(1);
  for (uint32_t high = 0; high < 1U << 20U; high++) {
    for (const uint32_t low : {0U, 1U, 0xfffU, static_cast<uint32_t>(random() & 0xfffU)}) {
      const uint32_t single = high << 12U | low;
      const auto expected = static_cast<_Float16>(std::bit_cast<float>(single));
      ASSERT_EQ(lane::floatToHalf(single), std::bit_cast<uint16_t>(expected)) << single;
    }
  }
}

}  // namespace
}  // namespace wavetank::ir
