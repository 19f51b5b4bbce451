#include <algorithm>
#include <array>

#include "hip/fixture.h"
#include "hip/programs/kernels.h"

namespace {

using Values = std::vector<int>;

hipError_t launchShape(dim3 grid, dim3 block, int* out, size_t sharedBytes = 0) {
  void* argument = &out;
  return hipLaunchKernel(kernels::shapeKernel(), grid, block, &argument, sharedBytes, nullptr);
}

TEST(Launch, RunsEveryThreadOfAThreeDimensionalGrid) {
  const Ints out(Values(7, 0));
  EXPECT_OK(launchShape({2, 3, 4}, {5, 6, 7}, out.data()));
  EXPECT_EQ(out.read(), (Values{5040, 2, 3, 4, 5, 6, 7}));
}

TEST(Launch, RefusesBadShapes) {
  const Ints out(Values(7, 0));
  EXPECT_EQ(launchShape(0, 1, out.data()), hipErrorInvalidValue);
  EXPECT_EQ(launchShape(1, {1, 0, 1}, out.data()), hipErrorInvalidValue);
  EXPECT_EQ(launchShape(1, {32, 33}, out.data()), hipErrorInvalidValue);
  EXPECT_EQ(launchShape(1, {65536, 65536}, out.data()), hipErrorInvalidValue);
  EXPECT_EQ(launchShape(1U << 22, 1024, out.data()), hipErrorInvalidConfiguration);
  EXPECT_EQ(launchShape(1, 1, out.data(), 65537), hipErrorInvalidValue);
  EXPECT_EQ(hipLaunchKernel(kernels::shapeKernel(), 1, 1, nullptr, 0, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(hipLaunchKernel(&out, 1, 1, nullptr, 0, nullptr), hipErrorInvalidDeviceFunction);
  kernels::reverseInBlocks(out.data(), 1, 257, 2000);
  EXPECT_EQ(hipGetLastError(), hipErrorLaunchFailure);
  kernels::reverseInBlocks(out.data(), 1, 1, 65536 - 255);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidValue);
  EXPECT_EQ(out.read(), Values(7, 0));
}

TEST(Launch, DynamicSharedMemoryFollowsTheStaticPart) {
  Values expected = sequence(512);
  const Ints values(expected);
  kernels::reverseInBlocks(values.data(), 2, 256, 65536 - 256);
  EXPECT_OK(hipGetLastError());
  std::reverse(expected.begin(), expected.begin() + 256);
  std::reverse(expected.begin() + 256, expected.end());
  EXPECT_EQ(values.read(), expected);
}

TEST(Launch, CopiesItsArgumentsInTheCall) {
  const Ints values({3});
  int* data = values.data();
  int count = 1;
  int factor = 2;
  std::array<void*, 4> arguments{&data, &count, &factor, &count};
  const Event start;
  const Event stop;
  Gate gate(nullptr);
  EXPECT_OK(
      hipExtLaunchKernel(kernels::scaleAndAddKernel(), 1, 1, arguments.data(), 0, nullptr, start, stop, 0));
  factor = 100;
  EXPECT_EQ(hipEventQuery(stop), hipErrorNotReady);
  gate.open();
  EXPECT_EQ(values.read(), Values{7});
  float milliseconds = -1;
  EXPECT_OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT_GE(milliseconds, 0);
}

TEST(Launch, ByTheOldConfigureCalls) {
  const Ints out(Values(7, 0));
  int* data = out.data();
  EXPECT_EQ(hipLaunchByPtr(kernels::shapeKernel()), hipErrorMissingConfiguration);
  EXPECT_OK(hipConfigureCall(3, 2));
  EXPECT_OK(hipSetupArgument(&data, sizeof data, 0));
  EXPECT_OK(hipLaunchByPtr(kernels::shapeKernel()));
  EXPECT_EQ(out.read(), (Values{6, 3, 1, 1, 2, 1, 1}));
}

TEST(Launch, MoreThanTheQueueHoldsAtOnce) {
  const Ints counter({0});
  for (int i = 0; i < 100000; ++i) kernels::scaleAndAdd(nullptr, counter.data(), 1, 1, 1);
  EXPECT_EQ(counter.read(), Values{100000});
}

TEST(Launch, KernelsHaveAHeap) {
  const Ints good({0});
  kernels::useHeap(good.data(), 100, 40);
  kernels::useHeap(good.data(), 3, 1 << 20);
  kernels::useHeap(good.data(), 1, size_t{1} << 40);
  EXPECT_EQ(good.read(), Values{103});
}

TEST(Function, HasAttributes) {
  hipFuncAttributes attributes{};
  ASSERT_OK(hipFuncGetAttributes(&attributes, kernels::reverseKernel()));
  EXPECT_EQ(attributes.maxThreadsPerBlock, 256);
  EXPECT_EQ(attributes.sharedSizeBytes, 256U);
  EXPECT_EQ(attributes.maxDynamicSharedSizeBytes, 65536 - 256);
  EXPECT_GT(attributes.numRegs, 0);
  EXPECT_EQ(hipFuncGetAttributes(&attributes, &attributes), hipErrorInvalidDeviceFunction);
}

// A compute unit holds 32 waves and 64 KiB of shared memory.
TEST(Function, HasAnOccupancy) {
  const auto blocks = [](int blockSize, size_t sharedBytes) {
    int count = -1;
    EXPECT_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&count, kernels::reverseKernel(), blockSize,
                                                           sharedBytes));
    return count;
  };
  EXPECT_EQ(blocks(256, 0), 8);
  EXPECT_EQ(blocks(65, 0), 16);
  EXPECT_EQ(blocks(64, 16384), 3);
  EXPECT_EQ(blocks(2000, 0), 0);
  int gridSize = 0;
  int blockSize = 0;
  EXPECT_OK(hipOccupancyMaxPotentialBlockSize(&gridSize, &blockSize, kernels::shapeKernel(), 0, 0));
  EXPECT_EQ(blockSize, 1024);
  EXPECT_EQ(gridSize, 220);
}

}  // namespace
