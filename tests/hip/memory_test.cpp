#include <array>

#include "common/surroundings.h"
#include "hip/fixture.h"
#include "hip/programs/kernels.h"

namespace {

hipPointerAttribute_t attributesOf(const void* pointer) {
  hipPointerAttribute_t attributes{};
  EXPECT_OK(hipPointerGetAttributes(&attributes, pointer));
  return attributes;
}

size_t freeBytes() {
  size_t free = 0;
  size_t total = 0;
  EXPECT_OK(hipMemGetInfo(&free, &total));
  return free;
}

TEST(Allocation, OfZeroBytes) {
  void* pointer = &pointer;
  EXPECT_EQ(hipMallocManaged(&pointer, 0), hipErrorInvalidValue);
  EXPECT_EQ(hipMallocAsync(&pointer, 0, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(pointer, &pointer);
  EXPECT_OK(hipMalloc(&pointer, 0));
  EXPECT_EQ(pointer, nullptr);
  EXPECT_OK(hipHostMalloc(&pointer, 0));
  EXPECT_OK(hipFree(nullptr));
  EXPECT_EQ(hipFreeAsync(nullptr, nullptr), hipErrorInvalidValue);
}

TEST(Allocation, RefusesBadArguments) {
  void* pointer = nullptr;
  size_t pitch = 0;
  EXPECT_EQ(hipMalloc(nullptr, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipMalloc(&pointer, SIZE_MAX), hipErrorOutOfMemory);
  EXPECT_EQ(hipHostMalloc(&pointer, SIZE_MAX), hipErrorOutOfMemory);
  EXPECT_EQ(hipMallocManaged(&pointer, SIZE_MAX), hipErrorOutOfMemory);
  EXPECT_EQ(hipMallocPitch(&pointer, &pitch, size_t{1} << 32, size_t{1} << 32), hipErrorOutOfMemory);
  EXPECT_EQ(hipMallocPitch(&pointer, &pitch, SIZE_MAX, 1), hipErrorOutOfMemory);
  EXPECT_EQ(hipHostMalloc(&pointer, 1, hipHostMallocCoherent | hipHostMallocNonCoherent),
            hipErrorInvalidValue);
  EXPECT_EQ(hipMallocManaged(&pointer, 1, 0), hipErrorInvalidValue);
  EXPECT_EQ(hipExtMallocWithFlags(&pointer, 4, hipMallocSignalMemory), hipErrorInvalidValue);
}

TEST(Allocation, CanBeFreedOnlyOnce) {
  void* pointer = nullptr;
  ASSERT_OK(hipMalloc(&pointer, 10));
  EXPECT_OK(hipFree(pointer));
  const Ints later({1});
  EXPECT_EQ(hipFree(pointer), hipErrorInvalidValue);
  EXPECT_EQ(hipFree(&pointer), hipErrorInvalidValue);
}

TEST(Allocation, MayBeLargerThanTheMachine) {
  if (wavetank::test::runsOnCard()) GTEST_SKIP() << "a card commits all of an allocation at once";
  constexpr size_t kCount = (size_t{60} << 30) / sizeof(int);
  const size_t before = freeBytes();
  int* data = nullptr;
  ASSERT_OK(hipMalloc(&data, kCount * sizeof(int)));
  EXPECT_EQ(freeBytes(), before - kCount * sizeof(int));
  kernels::scaleAndAdd(nullptr, data + kCount - 1, 1, 0, 9);
  int last = 0;
  EXPECT_OK(hipMemcpy(&last, data + kCount - 1, sizeof last, hipMemcpyDeviceToHost));
  EXPECT_EQ(last, 9);
  EXPECT_OK(hipFree(data));
  EXPECT_EQ(freeBytes(), before);
}

// More than the 65,530 mappings that Linux allows by default.
TEST(Allocation, ManyAtOnce) {
  std::vector<void*> pointers(70000);
  for (void*& pointer : pointers) ASSERT_OK(hipMalloc(&pointer, 100000));
  for (size_t parity : {0, 1}) {
    for (size_t i = parity; i < pointers.size(); i += 2) ASSERT_OK(hipFree(pointers[i]));
    EXPECT_EQ(Ints(sequence(1 << 20)).read().back(), (1 << 20) - 1);
  }
}

TEST(Allocation, KernelsShareHostMemory) {
  for (const Where where : {Where::Pinned, Where::Managed}) {
    const Ints values({1, 2}, where);
    values.data()[1] = 5;
    kernels::scaleAndAdd(nullptr, values.data(), 2, 10, 1);
    ASSERT_OK(hipDeviceSynchronize());
    EXPECT_EQ(values.data()[1], 51);
  }
}

TEST(Allocation, RegisteredMemory) {
  std::vector<int> values{1, 2, 3};
  ASSERT_OK(hipHostRegister(values.data(), 12, hipHostRegisterMapped));
  EXPECT_EQ(hipHostRegister(&values[1], 4, 0), hipErrorHostMemoryAlreadyRegistered);
  EXPECT_EQ(attributesOf(&values[2]).memoryType, hipMemoryTypeHost);
  void* onDevice = nullptr;
  ASSERT_OK(hipHostGetDevicePointer(&onDevice, &values[1], 0));
  kernels::scaleAndAdd(nullptr, static_cast<int*>(onDevice), 2, 2, 0);
  EXPECT_EQ(hipFree(values.data()), hipErrorInvalidValue);
  EXPECT_OK(hipHostUnregister(values.data()));
  EXPECT_EQ(values, (std::vector{1, 4, 6}));
  EXPECT_EQ(hipHostUnregister(values.data()), hipErrorHostMemoryNotRegistered);
  EXPECT_EQ(hipHostGetDevicePointer(&onDevice, values.data(), 0), hipErrorInvalidValue);
  EXPECT_EQ(hipHostRegister(reinterpret_cast<void*>(4096), 4, 0), hipErrorInvalidValue);
}

TEST(Pointers, TellTheirKind) {
  const Ints device({1, 2});
  const Ints managed({1, 2}, Where::Managed);
  hipPointerAttribute_t attributes = attributesOf(device.data() + 1);
  EXPECT_EQ(attributes.memoryType, hipMemoryTypeDevice);
  EXPECT_EQ(attributes.devicePointer, device.data() + 1);
  EXPECT_EQ(attributes.hostPointer, nullptr);
  attributes = attributesOf(managed.data());
  EXPECT_EQ(attributes.memoryType, hipMemoryTypeHost);
  EXPECT_EQ(attributes.hostPointer, managed.data());
  EXPECT_TRUE(attributes.isManaged);
  EXPECT_EQ(hipPointerGetAttributes(&attributes, &attributes), hipErrorInvalidValue);
  EXPECT_EQ(hipPointerGetAttributes(&attributes, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(hipPointerGetAttributes(&attributes, device.data() + 2), hipErrorInvalidValue);
}

TEST(Pointers, TellTheirRangeAndFlags) {
  char* pinned = nullptr;
  ASSERT_OK(hipHostMalloc(&pinned, 100, hipHostMallocMapped | hipHostMallocPortable));
  unsigned flags = 0;
  EXPECT_OK(hipHostGetFlags(&flags, pinned));
  EXPECT_EQ(flags, hipHostMallocMapped | hipHostMallocPortable);
  void* base = nullptr;
  size_t size = 0;
  EXPECT_OK(hipMemGetAddressRange(&base, &size, pinned + 50));
  EXPECT_EQ(base, pinned);
  EXPECT_EQ(size, 100U);
  EXPECT_EQ(hipMemGetAddressRange(&base, &size, &size), hipErrorInvalidDevicePointer);

  unsigned rangeSize = 0;
  int ordinal = -1;
  std::array which{HIP_POINTER_ATTRIBUTE_RANGE_SIZE, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 2> answers{&rangeSize, &ordinal};
  EXPECT_OK(hipDrvPointerGetAttributes(2, which.data(), answers.data(), pinned + 1));
  EXPECT_EQ(rangeSize, 100U);
  EXPECT_EQ(ordinal, 0);
  EXPECT_EQ(hipPointerGetAttribute(&base, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, &size), hipErrorInvalidValue);
  EXPECT_OK(hipHostFree(pinned));
}

TEST(Advice, IsRememberedForEachPage) {
  const Ints managed(sequence(3 * 1024), Where::Managed);
  int* middle = managed.data() + 1024;
  const auto ask = [](hipMemRangeAttribute attribute, const int* start, size_t bytes) {
    int value = -9;
    EXPECT_OK(hipMemRangeGetAttribute(&value, sizeof value, attribute, start, bytes));
    return value;
  };
  EXPECT_OK(hipMemAdvise(middle, 4096, hipMemAdviseSetReadMostly, 0));
  EXPECT_OK(hipMemAdvise(managed.data(), managed.bytes(), hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
  EXPECT_OK(hipMemAdvise(middle, 8192, hipMemAdviseSetAccessedBy, 0));
  EXPECT_OK(hipMemPrefetchAsync(middle, 4096, 0));
  EXPECT_EQ(ask(hipMemRangeAttributeReadMostly, middle, 4096), 1);
  EXPECT_EQ(ask(hipMemRangeAttributeReadMostly, middle, 4097), 0);
  EXPECT_EQ(ask(hipMemRangeAttributePreferredLocation, middle, 8192), hipCpuDeviceId);
  EXPECT_EQ(ask(hipMemRangeAttributeAccessedBy, middle, 8192), 0);
  EXPECT_EQ(ask(hipMemRangeAttributeLastPrefetchLocation, middle, 4), 0);
  EXPECT_EQ(ask(hipMemRangeAttributeLastPrefetchLocation, managed.data(), 4), hipInvalidDeviceId);
  EXPECT_EQ(hipMemPrefetchAsync(middle, 8193, 0), hipErrorInvalidValue);
  EXPECT_EQ(hipMemPrefetchAsync(middle, 4, 5), hipErrorInvalidDevice);
}

TEST(Pool, AFreeTakesEffectInStreamOrder) {
  constexpr int kCount = 1 << 18;
  const Ints result({0}, Where::Pinned);
  const Stream stream;
  Gate gate(stream);
  int* data = nullptr;
  ASSERT_OK(hipMallocAsync(reinterpret_cast<void**>(&data), kCount * sizeof(int), stream));
  kernels::scaleAndAdd(stream, data, kCount, 0, 7);
  EXPECT_OK(hipMemcpyAsync(result.data(), data + kCount - 1, sizeof(int), hipMemcpyDeviceToHost, stream));
  EXPECT_OK(hipFreeAsync(data, stream));
  EXPECT_EQ(hipFreeAsync(data, stream), hipErrorInvalidValue);
  gate.open();
  EXPECT_EQ(result.read(stream), std::vector{7});
}

TEST(Pool, AStreamMayReuseWhatItHasFreed) {
  const Stream stream;
  const Gate gate(stream);
  for (int i = 0; i < 5; ++i) {
    void* data = nullptr;
    ASSERT_OK(hipMallocAsync(&data, size_t{40} << 30, stream));
    ASSERT_OK(hipFreeAsync(data, stream));
  }
}

TEST(Pool, KeepsItsAccounts) {
  hipMemPoolProps properties{};
  properties.allocType = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  hipMemPool_t pool = nullptr;
  ASSERT_OK(hipMemPoolCreate(&pool, &properties));
  const auto bytes = [&](hipMemPoolAttr attribute) {
    uint64_t value = 0;
    EXPECT_OK(hipMemPoolGetAttribute(pool, attribute, &value));
    return value;
  };
  void* first = nullptr;
  void* second = nullptr;
  EXPECT_OK(hipMallocFromPoolAsync(&first, 1000, pool, nullptr));
  EXPECT_OK(hipDeviceSetMemPool(0, pool));
  EXPECT_OK(hipMallocAsync(&second, 500, nullptr));
  EXPECT_OK(hipFree(first));
  EXPECT_EQ(bytes(hipMemPoolAttrUsedMemCurrent), 500U);
  EXPECT_EQ(bytes(hipMemPoolAttrUsedMemHigh), 1500U);
  uint64_t threshold = UINT64_MAX;
  EXPECT_OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  EXPECT_EQ(bytes(hipMemPoolAttrReleaseThreshold), UINT64_MAX);
  EXPECT_EQ(hipMemPoolSetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &threshold), hipErrorInvalidValue);

  EXPECT_OK(hipMemPoolDestroy(pool));
  EXPECT_OK(hipFreeAsync(second, nullptr));
  EXPECT_EQ(hipMemPoolTrimTo(pool, 0), hipErrorInvalidValue);
  hipMemPool_t current = nullptr;
  EXPECT_OK(hipDeviceGetMemPool(&current, 0));
  EXPECT_OK(hipDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_EQ(current, pool);
  EXPECT_EQ(hipMemPoolDestroy(pool), hipErrorInvalidValue);
}

}  // namespace
