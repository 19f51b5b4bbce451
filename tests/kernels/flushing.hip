// Built with -fgpu-flush-denormals-to-zero: floats are flushed, and doubles are not.

#include <cmath>

#include "kernels/harness.h"

using namespace wavetank::test;

// Long enough for the compiled engine to leave flushing to the processor. Values cross the least normal
// often.
template <class Flush>
ANYWHERE u32 hoverAroundZero(u32 i, Flush flush) {
  const auto tiny = [&](u32 n) {
    return flush(__builtin_bit_cast(float, scramble(i + 1000 * n) & 0x81ffffff));
  };
  float x = tiny(0);
  u32 digest = 0;
#pragma unroll
  for (u32 n = 1; n <= 8; ++n) {
    const float difference = flush(flush(x * 0.75F) - tiny(n));
    const float large = flush(difference * 0x1p100F);
    x = difference < 0 ? flush(__builtin_fmaf(large, -0x1p-101F, x)) : -difference;
    digest = scramble(digest) + __builtin_bit_cast(u32, large) + (difference == 0);
  }
  return digest ^ __builtin_bit_cast(u32, x);
}

__device__ u32 hoverOnDevice(u32 i) {
  return hoverAroundZero(i, [](float x) { return x; });
}

u32 hoverOnHost(u32 i) {
  return hoverAroundZero(i, [](float x) { return std::fabs(x) < 0x1p-126F ? std::copysign(0.0F, x) : x; });
}

TEST(longChainOfFloats) {
  expectEach("out", runEach([] __device__(u32 i, u32) { return hoverOnDevice(i); }), hoverOnHost);
}

// The compiled engine's own compiler works these out, and knows nothing of the processor's mode.
TEST(denormalsThatDependOnTheLaneAlone) {
  const auto run = [] __device__(u32 i, u32 group) {
    float x = static_cast<float>(i) / 512;
    // A loop keeps the chain out of the last block, which is then short enough to unroll.
#pragma nounroll
    for (u32 round = 0; round <= group; ++round) {
#pragma unroll
      for (int n = 0; n < 20; ++n) x = __builtin_fmaf(x, x, 0.125F);
    }
    return __builtin_bit_cast(u32, static_cast<float>(__lane_id()) * 0x1p-100F * 0x1p-40F * 0x1p100F * x);
  };
  expectEach("out", runEach(run, 2, 64), [](u32) { return 0U; });
}

// It may also carry a constant from a store to a load.
TEST(denormalsThatPassThroughMemory) {
  const auto run = [] __device__(u32 i, u32 group) {
    __shared__ float cell;
    float x = static_cast<float>(i) / 512;
#pragma nounroll
    for (u32 round = 0; round <= group; ++round) {
#pragma unroll
      for (int n = 0; n < 20; ++n) x = __builtin_fmaf(x, x, 0.125F);
    }
    auto* shared = (volatile __attribute__((address_space(3))) float*)&cell;
    *shared = 0x1p-140F;
    return __builtin_bit_cast(u32, *shared * 0x1p100F * x);
  };
  expectEach("out", runEach(run, 2, 64), [](u32) { return 0U; });
}

TEST(denormalDoublesBesideALongChain) {
  const auto run = [] __device__(u32 i, u32) {
    return hoverOnDevice(i) +
           static_cast<u32>(__builtin_bit_cast(u64, __builtin_bit_cast(double, u64{i}) * 3));
  };
  expectEach("out", runEach(run), [](u32 i) { return hoverOnHost(i) + 3 * i; });
}

TEST(denormalAtomicSumBesideALongChain) {
  const DeviceArray<double> sum(1);
  const auto run = [to = sum.data()] __device__(u32 i, u32) {
    unsafeAtomicAdd(to, 0x1p-1074);
    return hoverOnDevice(i);
  };
  expectEach("out", runEach(run), hoverOnHost);
  expectEqual<u64>("sum", __builtin_bit_cast(u64, sum.read()[0]), 500);
}

int main(int argc, char** argv) { return runTests(argc, argv); }
