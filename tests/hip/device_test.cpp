#include <array>
#include <thread>

#include "hip/fixture.h"

namespace {

int attribute(hipDeviceAttribute_t which) {
  int value = -1;
  EXPECT_OK(hipDeviceGetAttribute(&value, which, 0));
  return value;
}

TEST(Device, IsOneDieOfAnMi250x) {
  int count = 0;
  ASSERT_OK(hipGetDeviceCount(&count));
  EXPECT_EQ(count, 1);
  hipDeviceProp_t properties;
  ASSERT_OK(hipGetDeviceProperties(&properties, 0));
  EXPECT_STREQ(properties.name, "AMD Instinct MI250X");
  EXPECT_STREQ(properties.gcnArchName, "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(properties.totalGlobalMem, size_t{64} << 30);
  EXPECT_EQ(properties.gcnArch, 910);
  EXPECT_EQ(properties.multiProcessorCount, 110);
  EXPECT_EQ(properties.warpSize, 64);
  EXPECT_EQ(properties.maxThreadsPerMultiProcessor, 2048);
  EXPECT_TRUE(properties.managedMemory && properties.arch.hasDoubles);
}

TEST(Device, AttributesAgreeWithProperties) {
  EXPECT_EQ(attribute(hipDeviceAttributeMultiprocessorCount), 110);
  EXPECT_EQ(attribute(hipDeviceAttributeWarpSize), 64);
  EXPECT_EQ(attribute(hipDeviceAttributeMaxBlockDimZ), 1024);
  EXPECT_EQ(attribute(hipDeviceAttributeMaxGridDimY), INT32_MAX);
  EXPECT_EQ(attribute(hipDeviceAttributeMaxSharedMemoryPerBlock), 65536);
  EXPECT_EQ(attribute(hipDeviceAttributeComputeCapabilityMajor), 9);
  EXPECT_EQ(attribute(hipDeviceAttributeMemoryPoolsSupported), 1);
  EXPECT_EQ(attribute(hipDeviceAttributeImageSupport), 0);
  int value = 0;
  EXPECT_EQ(hipDeviceGetAttribute(&value, hipDeviceAttributeLuid, 0), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, 1), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceGetAttribute(nullptr, hipDeviceAttributeWarpSize, 0), hipErrorInvalidValue);
}

TEST(Device, DriverStyleQueries) {
  int version = 0;
  EXPECT_OK(hipRuntimeGetVersion(&version));
  EXPECT_EQ(version, HIP_VERSION);
  std::array<char, 32> text{};
  EXPECT_EQ(hipDeviceGetName(text.data(), 5, 0), hipErrorInvalidValue);
  EXPECT_OK(hipDeviceGetName(text.data(), text.size(), 0));
  EXPECT_STREQ(text.data(), "AMD Instinct MI250X");
  int device = -1;
  EXPECT_OK(hipDeviceGetPCIBusId(text.data(), text.size(), 0));
  EXPECT_OK(hipDeviceGetByPCIBusId(&device, text.data()));
  EXPECT_EQ(device, 0);
  EXPECT_EQ(hipDeviceGetByPCIBusId(&device, "0000:7f:00.0"), hipErrorInvalidValue);
  size_t bytes = 0;
  EXPECT_EQ(hipDeviceTotalMem(&bytes, -1), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceGetLimit(&bytes, hipLimitPrintfFifoSize), hipErrorUnsupportedLimit);
  EXPECT_OK(hipDeviceGetLimit(&bytes, hipLimitMallocHeapSize));
  EXPECT_EQ(bytes, size_t{64} << 30);
}

TEST(Device, KeepsItsSchedulingFlags) {
  unsigned flags = 0;
  EXPECT_OK(hipSetDeviceFlags(hipDeviceScheduleBlockingSync | hipDeviceMapHost));
  EXPECT_OK(hipGetDeviceFlags(&flags));
  EXPECT_EQ(flags, hipDeviceScheduleBlockingSync);
  EXPECT_EQ(hipSetDeviceFlags(0x100), hipErrorInvalidValue);
}

TEST(Device, IsNotItsOwnPeer) {
  int canAccess = -1;
  EXPECT_OK(hipDeviceCanAccessPeer(&canAccess, 0, 0));
  EXPECT_EQ(canAccess, 0);
  EXPECT_EQ(hipDeviceCanAccessPeer(&canAccess, 0, 1), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
}

TEST(Device, ResetDropsStreamsAndAllocations) {
  hipStream_t stream = nullptr;
  void* memory = nullptr;
  ASSERT_OK(hipStreamCreate(&stream));
  ASSERT_OK(hipMalloc(&memory, 100));
  ASSERT_OK(hipDeviceReset());
  EXPECT_EQ(hipStreamQuery(stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipFree(memory), hipErrorInvalidValue);
  EXPECT_EQ(Ints({1, 2}).read(), (std::vector{1, 2}));
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

TEST(Context, StackPushesAndPops) {
  hipCtx_t created = nullptr;
  hipCtx_t other = nullptr;
  EXPECT_EQ(hipCtxPopCurrent(&other), hipErrorInvalidContext);
  EXPECT_EQ(hipCtxCreate(&created, 0, 1), hipErrorInvalidValue);
  ASSERT_OK(hipCtxCreate(&created, 0, 0));
  EXPECT_OK(hipCtxGetCurrent(&other));
  EXPECT_EQ(other, created);
  EXPECT_OK(hipCtxPushCurrent(created));
  EXPECT_OK(hipCtxPopCurrent(nullptr));
  EXPECT_OK(hipCtxDestroy(created));
  EXPECT_EQ(hipCtxPopCurrent(&other), hipErrorInvalidContext);
  EXPECT_EQ(hipCtxPushCurrent(nullptr), hipErrorInvalidContext);
  EXPECT_OK(hipDevicePrimaryCtxRetain(&other, 0));
  EXPECT_EQ(other, created);
}

TEST(LastError, IsTheResultOfTheLatestCall) {
  EXPECT_EQ(hipSetDevice(3), hipErrorInvalidDevice);
  EXPECT_STREQ(hipGetErrorString(hipPeekAtLastError()), "hipErrorInvalidDevice");
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
  EXPECT_OK(hipGetLastError());

  EXPECT_EQ(hipSetDevice(3), hipErrorInvalidDevice);
  EXPECT_OK(hipSetDevice(0));
  EXPECT_OK(hipGetLastError());
}

TEST(LastError, BelongsToOneThread) {
  EXPECT_EQ(hipSetDevice(3), hipErrorInvalidDevice);
  std::thread([] { EXPECT_OK(hipGetLastError()); }).join();
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
}

TEST(LastError, HasAName) {
  EXPECT_STREQ(hipGetErrorName(hipErrorMemoryAllocation), "hipErrorOutOfMemory");
  EXPECT_STREQ(hipGetErrorName(static_cast<hipError_t>(77)), "hipErrorUnknown");
}

}  // namespace
