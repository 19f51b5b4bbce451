// Entry points: fills.
#include "api/hip/call.h"
#include "api/hip/capture.h"
#include "api/hip/region.h"
#include "api/hip/stream.h"

namespace wavetank::hip {
namespace {

using runtime::Extent;
using Wait = Stream::Wait;

void fillBox(const Place& place, const Extent& extent, uint32_t pattern, uint32_t patternBytes,
             hipStream_t handle, Wait wait) {
  const StreamRef stream = streamFor(handle);
  if (wait != Wait::No) expectMayBlock(handle);
  if (extent.empty()) return;
  runtime::FillCommand command{locate(place, extent, runtime::Access::Write), extent, pattern, patternBytes};
  if (!command.to.allocation) failStray({command.to.start, command.to, extent, runtime::Access::Write});
  expectAccessible(command.to, extent, runtime::Access::Write);
  stream->transfer(std::move(command), wait);
}

template <class Element>
void fill1D(void* to, Element value, size_t count, hipStream_t stream, Wait wait) {
  expect(count <= SIZE_MAX / sizeof value);
  fillBox({to}, {count * sizeof value}, value, sizeof value, stream, wait);
}

// The width is in elements.
template <class Element>
void fill2D(const Place& to, Element value, size_t width, size_t height, hipStream_t stream, Wait wait) {
  expect(width <= to.rowPitch / sizeof value);
  fillBox(to, {width * sizeof value, height}, value, sizeof value, stream, wait);
}

void fill3D(const hipPitchedPtr& to, int value, const hipExtent& extent, hipStream_t stream, Wait wait) {
  const Extent box{extent.width, extent.height, extent.depth};
  expect(box.empty() || to.pitch != 0);
  fillBox({to.ptr, to.pitch, to.ysize}, box, static_cast<uint8_t>(value), 1, stream, wait);
}

}  // namespace

HIP_API hipError_t hipMemset(void* to, int value, size_t bytes) {
  return call([&] { fill1D<uint8_t>(to, value, bytes, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemset_spt(void* to, int value, size_t bytes) {
  return call([&] { fill1D<uint8_t>(to, value, bytes, perThread(), Wait::Yes); });
}

HIP_API hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
  return call([&] { fill1D<uint8_t>(to, value, bytes, stream, Wait::No); });
}

HIP_API hipError_t hipMemsetAsync_spt(void* to, int value, size_t bytes, hipStream_t stream) {
  return call([&] { fill1D<uint8_t>(to, value, bytes, perThread(stream), Wait::No); });
}

HIP_API hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
  return call([&] { fill1D<uint8_t>(to, value, count, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count,
                                    hipStream_t stream) {
  return call([&] { fill1D<uint8_t>(to, value, count, stream, Wait::No); });
}

HIP_API hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
  return call([&] { fill1D<uint16_t>(to, value, count, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                                     hipStream_t stream) {
  return call([&] { fill1D<uint16_t>(to, value, count, stream, Wait::No); });
}

HIP_API hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return call([&] { fill1D<uint32_t>(to, value, count, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return call([&] { fill1D<uint32_t>(to, value, count, stream, Wait::No); });
}

HIP_API hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return call([&] { fill3D({to, pitch, width, height}, value, {width, height, 1}, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemset2D_spt(void* to, size_t pitch, int value, size_t width, size_t height) {
  return call([&] { fill3D({to, pitch, width, height}, value, {width, height, 1}, perThread(), Wait::Yes); });
}

HIP_API hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                    hipStream_t stream) {
  return call([&] { fill3D({to, pitch, width, height}, value, {width, height, 1}, stream, Wait::No); });
}

HIP_API hipError_t hipMemset2DAsync_spt(void* to, size_t pitch, int value, size_t width, size_t height,
                                        hipStream_t stream) {
  return call(
      [&] { fill3D({to, pitch, width, height}, value, {width, height, 1}, perThread(stream), Wait::No); });
}

HIP_API hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent) {
  return call([&] { fill3D(to, value, extent, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemset3D_spt(hipPitchedPtr to, int value, hipExtent extent) {
  return call([&] { fill3D(to, value, extent, perThread(), Wait::Yes); });
}

HIP_API hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream) {
  return call([&] { fill3D(to, value, extent, stream, Wait::No); });
}

HIP_API hipError_t hipMemset3DAsync_spt(hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream) {
  return call([&] { fill3D(to, value, extent, perThread(stream), Wait::No); });
}

HIP_API hipError_t hipMemsetD2D8(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t width,
                                 size_t height) {
  return call([&] { fill2D({to, pitch}, value, width, height, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemsetD2D8Async(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t width,
                                      size_t height, hipStream_t stream) {
  return call([&] { fill2D({to, pitch}, value, width, height, stream, Wait::No); });
}

HIP_API hipError_t hipMemsetD2D16(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t width,
                                  size_t height) {
  return call([&] { fill2D({to, pitch}, value, width, height, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemsetD2D16Async(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t width,
                                       size_t height, hipStream_t stream) {
  return call([&] { fill2D({to, pitch}, value, width, height, stream, Wait::No); });
}

HIP_API hipError_t hipMemsetD2D32(hipDeviceptr_t to, size_t pitch, unsigned value, size_t width,
                                  size_t height) {
  return call([&] { fill2D({to, pitch}, value, width, height, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemsetD2D32Async(hipDeviceptr_t to, size_t pitch, unsigned value, size_t width,
                                       size_t height, hipStream_t stream) {
  return call([&] { fill2D({to, pitch}, value, width, height, stream, Wait::No); });
}

}  // namespace wavetank::hip
