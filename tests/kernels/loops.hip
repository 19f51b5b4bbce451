// Loops that lanes leave at different times, and by different ways.

#include "kernels/harness.h"

using namespace wavetank::test;

// Unrolled, it keeps a mask for each way out, and reads them all after the loop.
template <u32 kWays>
ANYWHERE u32 countSteps(u32 value, u32 odds) {
  u32 steps = 0;
#pragma unroll kWays
  while (steps < 8 * kWays && value >= UINT32_MAX / odds) value = value * 0x2c1b3c6d + 1, ++steps;
  return steps;
}

template <class Function>
void expectSameInFullAndPartialWaves(Function function) {
  expectSameAsHost(function);
  expectEach("full waves", runEach(function, 6, 128), [&](u32 i) { return function(i, i / 128); });
}

TEST(manyWaysOut) {
  expectSameInFullAndPartialWaves(
      [] ANYWHERE(u32 i, u32 group) { return countSteps<8>(scramble(i), 4U << group); });
}

TEST(manyWaysOutForSomeLanes) {
  expectSameInFullAndPartialWaves([] ANYWHERE(u32 i, u32 group) {
    return i / 16 % 3 == 0 || scramble(i) % 4 == 0 ? i : countSteps<6>(scramble(~i), 2U << group);
  });
}

TEST(oneSuchLoopAfterAnotherAndInsideIt) {
  expectSameInFullAndPartialWaves([] ANYWHERE(u32 i, u32 group) {
    u32 value = countSteps<7>(scramble(i), 32);
#pragma nounroll
    for (u32 round = 0; round <= group && value % 5 != 0; ++round)
      value += countSteps<8>(scramble(value + i), 16);
    return value;
  });
}

// The lanes that are still running share a counter, and each that leaves keeps its own last value.
TEST(insertionSortInPrivateMemory) {
  expectSameInFullAndPartialWaves([] ANYWHERE(u32 i, u32 group) {
    u32 sorted[24];
    const u32 count = 9 + 2 * group;
    for (u32 n = 0; n < count; ++n) {
      const u32 value = scramble(31 * i + n);
      u32 at = n;
      for (; at > 0 && sorted[at - 1] > value; --at) sorted[at] = sorted[at - 1];
      sorted[at] = value;
    }
    return sorted[i % count];
  });
}

int main(int argc, char** argv) { return runTests(argc, argv); }
