#include <array>

#include "hip/fixture.h"
#include "hip/programs/kernels.h"

namespace {

using Values = std::vector<int>;

TEST(Copy, BetweenEveryKindOfMemory) {
  for (const Where from : {Where::Device, Where::Pinned, Where::Managed}) {
    for (const Where to : {Where::Device, Where::Pinned, Where::Managed}) {
      const Ints source({1, 2, 3, 4}, from);
      const Ints target({0, 0, 0, 0}, to);
      EXPECT_OK(hipMemcpyAsync(target.data() + 1, source.data() + 2, 8, hipMemcpyDefault));
      EXPECT_EQ(target.read(), (Values{0, 3, 4, 0}));
    }
  }
}

TEST(Copy, DriverStyleAndPeerForms) {
  Values host{1, 2, 3};
  const Ints first({0, 0, 0});
  const Ints second({0, 0, 0});
  EXPECT_OK(hipMemcpyHtoD(first.data(), host.data(), 12));
  EXPECT_OK(hipMemcpyDtoDAsync(second.data(), first.data() + 2, 4, nullptr));
  EXPECT_OK(hipMemcpyPeer(second.data() + 1, 0, first.data(), 0, 8));
  EXPECT_OK(hipMemcpyDtoH(host.data(), second.data(), 12));
  EXPECT_EQ(host, (Values{3, 1, 2}));
  EXPECT_EQ(hipMemcpyPeer(second.data(), 1, first.data(), 0, 4), hipErrorInvalidDevice);
}

TEST(Copy, RefusesBadRanges) {
  const Ints device({1, 2});
  std::array<int, 4> host{};
  EXPECT_OK(hipMemcpy(nullptr, nullptr, 0, hipMemcpyHostToDevice));
  EXPECT_EQ(hipMemcpy(nullptr, host.data(), 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(device.data(), host.data(), 9, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(host.data(), device.data() + 1, 5, hipMemcpyDeviceToHost), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(host.data(), device.data(), SIZE_MAX, hipMemcpyDeviceToHost), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(host.data(), &host[2], 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_OK(hipMemcpy(host.data(), &host[2], 4, hipMemcpyHostToHost));
  EXPECT_EQ(hipMemcpy2D(device.data(), 4, host.data(), 8, 5, 1, hipMemcpyDefault), hipErrorInvalidPitchValue);
  EXPECT_EQ(hipMemcpy2D(device.data(), 5, host.data(), 4, 4, 2, hipMemcpyDefault), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy2D(device.data(), SIZE_MAX / 2 + 1, host.data(), 4, 4, 3, hipMemcpyDefault),
            hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy3D(nullptr), hipErrorInvalidValue);
  EXPECT_EQ(device.read(), (Values{1, 2}));
}

TEST(Copy, PitchedRows) {
  void* device = nullptr;
  size_t pitch = 0;
  ASSERT_OK(hipMallocPitch(&device, &pitch, 12, 3));
  EXPECT_EQ(pitch, 256U);
  const Values from = sequence(12);
  EXPECT_OK(hipMemset2D(device, pitch, 0xff, 12, 3));
  EXPECT_OK(hipMemcpy2D(device, pitch, from.data(), 16, 8, 3, hipMemcpyHostToDevice));
  Values to(9);
  EXPECT_OK(hipMemcpy2DAsync(to.data(), 12, device, pitch, 12, 3, hipMemcpyDeviceToHost));
  EXPECT_EQ(to, (Values{0, 1, -1, 4, 5, -1, 8, 9, -1}));

  hip_Memcpy2D copy{};
  copy.srcMemoryType = hipMemoryTypeDevice;
  copy.srcDevice = device;
  copy.srcPitch = pitch;
  copy.srcXInBytes = 4;
  copy.srcY = 1;
  copy.dstMemoryType = hipMemoryTypeHost;
  copy.dstHost = to.data();
  copy.dstPitch = 4;
  copy.WidthInBytes = 4;
  copy.Height = 2;
  EXPECT_OK(hipMemcpyParam2D(&copy));
  EXPECT_EQ(Values(to.begin(), to.begin() + 3), (Values{5, 9, -1}));
  EXPECT_OK(hipFree(device));
}

// The source is 4 x 3 x 3, so the value at (x, y, z) is x + 4y + 12z.
TEST(Copy, Boxes) {
  Values from = sequence(36);
  hipPitchedPtr device{};
  ASSERT_OK(hipMalloc3D(&device, make_hipExtent(12, 2, 3)));
  EXPECT_OK(hipMemset3D(device, 0xff, make_hipExtent(12, 2, 3)));
  hipMemcpy3DParms up{};
  up.srcPtr = make_hipPitchedPtr(from.data(), 16, 16, 3);
  up.srcPos = make_hipPos(8, 1, 1);
  up.dstPtr = device;
  up.dstPos = make_hipPos(4, 0, 1);
  up.extent = make_hipExtent(8, 2, 2);
  up.kind = hipMemcpyHostToDevice;
  EXPECT_OK(hipMemcpy3D(&up));
  up.dstPos.z = 2;
  EXPECT_EQ(hipMemcpy3D(&up), hipErrorInvalidValue);

  Values to(12);
  HIP_MEMCPY3D down{};
  down.srcMemoryType = hipMemoryTypeDevice;
  down.srcDevice = device.ptr;
  down.srcPitch = device.pitch;
  down.srcHeight = 2;
  down.srcZ = 1;
  down.dstMemoryType = hipMemoryTypeHost;
  down.dstHost = to.data();
  down.WidthInBytes = 12;
  down.Height = 2;
  down.Depth = 2;
  EXPECT_OK(hipDrvMemcpy3D(&down));
  EXPECT_EQ(to, (Values{-1, 18, 19, -1, 22, 23, -1, 30, 31, -1, 34, 35}));
  EXPECT_OK(hipFree(device.ptr));
}

TEST(Fill, ElementsOfEachWidth) {
  const Ints values({0, 0, 0, 0, 0});
  EXPECT_OK(hipMemset(values.data(), 0x1234, 3));
  EXPECT_OK(hipMemsetD16Async(values.data() + 1, 0x1234, 3));
  EXPECT_OK(hipMemsetD32(values.data() + 3, 0x12345678, 1));
  EXPECT_OK(hipMemsetD8(values.data() + 4, 0x56, 1));
  EXPECT_EQ(values.read(), (Values{0x343434, 0x12341234, 0x1234, 0x12345678, 0x56}));
}

TEST(Fill, RefusesBadRanges) {
  const Ints values({1, 2});
  int host = 0;
  EXPECT_OK(hipMemset(nullptr, 0, 0));
  EXPECT_EQ(hipMemset(nullptr, 0, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset(&host, 0, 4), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset(values.data() + 1, 0, 5), hipErrorInvalidValue);
  EXPECT_EQ(hipMemsetD32(values.data(), 0, SIZE_MAX / 4 + 2), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset2D(values.data(), 2, 0, 4, 2), hipErrorInvalidValue);
  EXPECT_EQ(values.read(), (Values{1, 2}));
}

TEST(Symbols, AreSharedByHostAndKernels) {
  Values table(4);
  ASSERT_OK(hipMemcpyFromSymbol(table.data(), kernels::tableSymbol(), 16));
  EXPECT_EQ(table, (Values{1, 2, 3, 4}));
  EXPECT_EQ(kernels::total(), 100);

  const int ten = 10;
  kernels::total() = 1000;
  EXPECT_OK(hipMemcpyToSymbol(kernels::weightSymbol(), &ten, 4));
  EXPECT_OK(hipMemcpyToSymbolAsync(kernels::tableSymbol(), &ten, 4, 12, hipMemcpyHostToDevice));
  kernels::addWeightedTable();
  void* address = nullptr;
  ASSERT_OK(hipGetSymbolAddress(&address, kernels::tableSymbol()));
  EXPECT_OK(hipMemset(address, 0, 4));
  EXPECT_OK(hipMemcpy(table.data(), address, 16, hipMemcpyDeviceToHost));
  EXPECT_EQ(table, (Values{0, 4, 6, 20}));
  EXPECT_EQ(kernels::total(), 1160);
}

TEST(Symbols, HaveBounds) {
  size_t size = 0;
  void* address = nullptr;
  EXPECT_OK(hipGetSymbolSize(&size, kernels::tableSymbol()));
  EXPECT_EQ(size, 16U);
  EXPECT_OK(hipGetSymbolSize(&size, kernels::total()));
  EXPECT_EQ(size, 4U);
  EXPECT_EQ(hipMemcpyFromSymbol(&size, kernels::tableSymbol(), 8, 9), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpyFromSymbol(&size, kernels::tableSymbol(), 8, SIZE_MAX - 3), hipErrorInvalidValue);
  EXPECT_EQ(hipGetSymbolAddress(&address, &size), hipErrorInvalidSymbol);
  EXPECT_EQ(hipGetSymbolAddress(&address, kernels::shapeKernel()), hipErrorInvalidSymbol);
  ASSERT_OK(hipGetSymbolAddress(&address, kernels::tableSymbol()));
  EXPECT_EQ(hipFree(address), hipErrorInvalidValue);
}

}  // namespace
