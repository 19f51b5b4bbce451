// Entry points: copies. Every form comes down to a box between two places.
#include "api/hip/copies.h"

#include "api/hip/call.h"
#include "api/hip/capture.h"
#include "api/hip/context.h"
#include "api/hip/older.h"
#include "api/hip/region.h"
#include "api/hip/registry.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

using runtime::Extent;
using Wait = Stream::Wait;

// Both sides are pageable, so `kind` must not call either of them device memory.
void expectHostCopy(const runtime::CopyCommand& copy, hipMemcpyKind kind) {
  if (kind == hipMemcpyDeviceToHost)
    failStray({copy.from.start, copy.from, copy.extent, runtime::Access::Read});
  if (kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToDevice || kind == hipMemcpyDeviceToDeviceNoCU)
    failStray({copy.to.start, copy.to, copy.extent, runtime::Access::Write});
  expect(kind == hipMemcpyHostToHost || kind == hipMemcpyDefault);
}

void copyBox(const Place& to, const Place& from, const Extent& extent, hipMemcpyKind kind, hipStream_t stream,
             Wait wait) {
  enqueue(copyCommand(to, from, extent, kind), stream, wait);
}

void copy1D(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream, Wait wait) {
  copyBox({to}, {from}, {bytes}, kind, stream, wait);
}

void copy2D(const Place& to, const Place& from, const Extent& extent, hipMemcpyKind kind, hipStream_t stream,
            Wait wait) {
  expect(extent.empty() || (extent.width <= to.rowPitch && extent.width <= from.rowPitch),
         hipErrorInvalidPitchValue);
  copyBox(to, from, extent, kind, stream, wait);
}

void copy3D(const hipMemcpy3DParms& copy, hipStream_t stream, Wait wait) {
  enqueue(copyCommand(copy), stream, wait);
}

const void* pointerOfType(hipMemoryType type, const void* host, hipDeviceptr_t device) {
  switch (type) {
    case hipMemoryTypeHost: return host;
    case hipMemoryTypeDevice:
    case hipMemoryTypeUnified: return device;
    case hipMemoryTypeArray: failUnsupported("arrays");
    default: fail(hipErrorInvalidValue);
  }
}

void copyDriver2D(const hip_Memcpy2D& copy, hipStream_t stream, Wait wait) {
  const void* to = pointerOfType(fromProgram(copy.dstMemoryType), copy.dstHost, copy.dstDevice);
  const void* from = pointerOfType(fromProgram(copy.srcMemoryType), copy.srcHost, copy.srcDevice);
  copyBox({to, copy.dstPitch, 0, {copy.dstXInBytes, copy.dstY, 0}},
          {from, copy.srcPitch, 0, {copy.srcXInBytes, copy.srcY, 0}}, {copy.WidthInBytes, copy.Height},
          hipMemcpyDefault, stream, wait);
}

void copyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes, hipStream_t stream,
              Wait wait) {
  expect(isDevice(toDevice) && isDevice(fromDevice), hipErrorInvalidDevice);
  copy1D(to, from, bytes, hipMemcpyDeviceToDevice, stream, wait);
}

}  // namespace

// As with AMD's runtime, the pointers decide the direction and `kind` is hardly looked at.
std::optional<runtime::CopyCommand> copyCommand(const Place& to, const Place& from, const Extent& extent,
                                                hipMemcpyKind kind) {
  if (extent.empty()) return std::nullopt;
  runtime::CopyCommand command{locate(to, extent, runtime::Access::Write),
                               locate(from, extent, runtime::Access::Read), extent};
  expectAccessible(command.to, extent, runtime::Access::Write);
  expectAccessible(command.from, extent, runtime::Access::Read);
  if (!command.to.allocation && !command.from.allocation) expectHostCopy(command, kind);
  return command;
}

std::optional<runtime::CopyCommand> copyCommand(const hipMemcpy3DParms& copy) {
  expect(!copy.srcArray != !copy.srcPtr.ptr && !copy.dstArray != !copy.dstPtr.ptr);
  if (copy.srcArray || copy.dstArray) failUnsupported("arrays");
  return copyCommand({copy.dstPtr.ptr, copy.dstPtr.pitch, copy.dstPtr.ysize, copy.dstPos},
                     {copy.srcPtr.ptr, copy.srcPtr.pitch, copy.srcPtr.ysize, copy.srcPos},
                     {copy.extent.width, copy.extent.height, copy.extent.depth}, copy.kind);
}

std::optional<runtime::CopyCommand> copyCommand(const HIP_MEMCPY3D& copy) {
  const void* to = pointerOfType(copy.dstMemoryType, copy.dstHost, copy.dstDevice);
  const void* from = pointerOfType(copy.srcMemoryType, copy.srcHost, copy.srcDevice);
  return copyCommand({to, copy.dstPitch, copy.dstHeight, {copy.dstXInBytes, copy.dstY, copy.dstZ}},
                     {from, copy.srcPitch, copy.srcHeight, {copy.srcXInBytes, copy.srcY, copy.srcZ}},
                     {copy.WidthInBytes, copy.Height, copy.Depth}, hipMemcpyDefault);
}

void enqueue(std::optional<runtime::CopyCommand> command, hipStream_t handle, Wait wait) {
  const StreamRef stream = streamFor(handle);
  if (wait != Wait::No) expectMayBlock(handle);
  if (command) stream->transfer(std::move(*command), wait);
}

void* partOfSymbol(const void* symbol, size_t offset, size_t bytes, runtime::Access access) {
  const runtime::AllocationRef variable = registeredVariable(symbol, thisThread.device);
  const runtime::Region part{.start = variable->base + offset};
  if (bytes == 0)
    expect(offset <= variable->size);
  else if (!variable->contains(part.start, bytes))
    failStray({variable->base, part, {bytes}, access});
  return runtime::pointerTo(part.start);
}

namespace {

// A symbol is device memory, which HIP 6 and 7 hold the kind to.
void expectDirection(hipMemcpyKind kind, hipMemcpyKind opposite) {
  const bool isKnown =
      (kind > hipMemcpyHostToHost && kind <= hipMemcpyDefault) || kind == hipMemcpyDeviceToDeviceNoCU;
  expect(!since(6) || (isKnown && kind != opposite), hipErrorInvalidMemcpyDirection);
}

void* targetIn(const void* symbol, size_t offset, size_t bytes, hipMemcpyKind kind) {
  expectDirection(kind, hipMemcpyDeviceToHost);
  return partOfSymbol(symbol, offset, bytes, runtime::Access::Write);
}

void* sourceIn(const void* symbol, size_t offset, size_t bytes, hipMemcpyKind kind) {
  expectDirection(kind, hipMemcpyHostToDevice);
  return partOfSymbol(symbol, offset, bytes, runtime::Access::Read);
}

}  // namespace

HIP_API hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return call([&] { copy1D(to, from, bytes, kind, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpy_spt(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return call([&] { copy1D(to, from, bytes, kind, perThread(), Wait::Yes); });
}

HIP_API hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                                  hipStream_t stream) {
  return call([&] { copy1D(to, from, bytes, kind, stream, Wait::No); });
}

HIP_API hipError_t hipMemcpyAsync_spt(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                                      hipStream_t stream) {
  return call([&] { copy1D(to, from, bytes, kind, perThread(stream), Wait::No); });
}

HIP_API hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                                       hipStream_t stream) {
  return call([&] { copy1D(to, from, bytes, kind, stream, Wait::Yes); });
}

HIP_API hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void* from, size_t bytes) {
  return call([&] { copy1D(to, from, bytes, hipMemcpyHostToDevice, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t bytes, hipStream_t stream) {
  return call([&] { copy1D(to, from, bytes, hipMemcpyHostToDevice, stream, Wait::No); });
}

HIP_API hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t bytes) {
  return call([&] { copy1D(to, from, bytes, hipMemcpyDeviceToHost, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return call([&] { copy1D(to, from, bytes, hipMemcpyDeviceToHost, stream, Wait::No); });
}

HIP_API hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes) {
  return call([&] { copy1D(to, from, bytes, hipMemcpyDeviceToDevice, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes,
                                      hipStream_t stream) {
  return call([&] { copy1D(to, from, bytes, hipMemcpyDeviceToDevice, stream, Wait::No); });
}

HIP_API hipError_t hipMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  return call([&] { copyPeer(to, toDevice, from, fromDevice, bytes, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                                      hipStream_t stream) {
  return call([&] { copyPeer(to, toDevice, from, fromDevice, bytes, stream, Wait::No); });
}

HIP_API hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                                     hipMemcpyKind kind) {
  return call([&] { copy1D(targetIn(symbol, offset, bytes, kind), from, bytes, kind, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpyToSymbol_spt(const void* symbol, const void* from, size_t bytes, size_t offset,
                                         hipMemcpyKind kind) {
  return call(
      [&] { copy1D(targetIn(symbol, offset, bytes, kind), from, bytes, kind, perThread(), Wait::Yes); });
}

HIP_API hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                          hipMemcpyKind kind, hipStream_t stream) {
  return call([&] { copy1D(targetIn(symbol, offset, bytes, kind), from, bytes, kind, stream, Wait::No); });
}

HIP_API hipError_t hipMemcpyToSymbolAsync_spt(const void* symbol, const void* from, size_t bytes,
                                              size_t offset, hipMemcpyKind kind, hipStream_t stream) {
  return call(
      [&] { copy1D(targetIn(symbol, offset, bytes, kind), from, bytes, kind, perThread(stream), Wait::No); });
}

HIP_API hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                       hipMemcpyKind kind) {
  return call([&] { copy1D(to, sourceIn(symbol, offset, bytes, kind), bytes, kind, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpyFromSymbol_spt(void* to, const void* symbol, size_t bytes, size_t offset,
                                           hipMemcpyKind kind) {
  return call(
      [&] { copy1D(to, sourceIn(symbol, offset, bytes, kind), bytes, kind, perThread(), Wait::Yes); });
}

HIP_API hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                            hipMemcpyKind kind, hipStream_t stream) {
  return call([&] { copy1D(to, sourceIn(symbol, offset, bytes, kind), bytes, kind, stream, Wait::No); });
}

HIP_API hipError_t hipMemcpyFromSymbolAsync_spt(void* to, const void* symbol, size_t bytes, size_t offset,
                                                hipMemcpyKind kind, hipStream_t stream) {
  return call(
      [&] { copy1D(to, sourceIn(symbol, offset, bytes, kind), bytes, kind, perThread(stream), Wait::No); });
}

HIP_API hipError_t hipMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                               size_t height, hipMemcpyKind kind) {
  return call([&] { copy2D({to, toPitch}, {from, fromPitch}, {width, height}, kind, nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpy2D_spt(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                                   size_t height, hipMemcpyKind kind) {
  return call(
      [&] { copy2D({to, toPitch}, {from, fromPitch}, {width, height}, kind, perThread(), Wait::Yes); });
}

HIP_API hipError_t hipMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch,
                                    size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return call([&] { copy2D({to, toPitch}, {from, fromPitch}, {width, height}, kind, stream, Wait::No); });
}

HIP_API hipError_t hipMemcpy2DAsync_spt(void* to, size_t toPitch, const void* from, size_t fromPitch,
                                        size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return call(
      [&] { copy2D({to, toPitch}, {from, fromPitch}, {width, height}, kind, perThread(stream), Wait::No); });
}

HIP_API hipError_t hipMemcpy3D(const hipMemcpy3DParms* copy) {
  return call([&] { copy3D(required(copy), nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms* copy) {
  return call([&] { copy3D(required(copy), perThread(), Wait::Yes); });
}

HIP_API hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* copy, hipStream_t stream) {
  return call([&] { copy3D(required(copy), stream, Wait::No); });
}

HIP_API hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms* copy, hipStream_t stream) {
  return call([&] { copy3D(required(copy), perThread(stream), Wait::No); });
}

HIP_API hipError_t hipMemcpyParam2D(const hip_Memcpy2D* copy) {
  return call([&] { copyDriver2D(required(copy), nullptr, Wait::Yes); });
}

HIP_API hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D* copy, hipStream_t stream) {
  return call([&] { copyDriver2D(required(copy), stream, Wait::No); });
}

HIP_API hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* copy) {
  return call([&] { copyDriver2D(required(copy), nullptr, Wait::Yes); });
}

HIP_API hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D* copy) {
  return call([&] { enqueue(copyCommand(fromProgram(copy)), nullptr, Wait::Yes); });
}

HIP_API hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* copy, hipStream_t stream) {
  return call([&] { enqueue(copyCommand(fromProgram(copy)), stream, Wait::No); });
}

}  // namespace wavetank::hip
