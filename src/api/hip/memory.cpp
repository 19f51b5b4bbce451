// Entry points: allocating and freeing.
#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/capture.h"
#include "api/hip/context.h"
#include "api/hip/graph_memory.h"
#include "api/hip/properties.h"
#include "runtime/align.h"
#include "runtime/host_memory.h"

namespace wavetank::hip {
namespace {

using runtime::MemoryKind;

// A size of 0 succeeds with a null pointer.
void allocateInto(void** pointer, size_t size, MemoryKind kind, unsigned flags = 0, bool isSignal = false) {
  required(pointer) = nullptr;
  if (kind != MemoryKind::Managed) expectUnsafeCallAllowed();
  if (size == 0) return checks().zeroSize(false);
  *pointer = runtime::pointerTo(allocate({.size = size,
                                          .kind = kind,
                                          .isSignal = isSignal,
                                          .device = currentContext().index(),
                                          .flags = flags})
                                    ->base);
}

void allocatePinned(void** pointer, size_t size, unsigned flags) {
  constexpr unsigned kBoth = hipHostMallocCoherent | hipHostMallocNonCoherent;
  required(pointer) = nullptr;
  expect((flags & kBoth) != kBoth);
  allocateInto(pointer, size, MemoryKind::Pinned, flags);
}

void allocatePitched(void** pointer, size_t* pitch, hipExtent extent) {
  expect(pointer && pitch);
  size_t size = 0;
  expect(extent.width <= SIZE_MAX - kPitchAlignment, hipErrorOutOfMemory);
  const size_t rowBytes = runtime::alignUp(extent.width, kPitchAlignment);
  expect(!__builtin_mul_overflow(rowBytes, extent.height, &size) &&
             !__builtin_mul_overflow(size, extent.depth, &size),
         hipErrorOutOfMemory);
  allocateInto(pointer, size, MemoryKind::Device);
  *pitch = size == 0 ? 0 : rowBytes;
}

void release(void* pointer, FreeCall used) {
  expectUnsafeCallAllowed();
  if (!pointer) return;
  const runtime::AllocationRef allocation = allocationToFree(pointer, used);
  if (!returnToGraph(*allocation)) return freeWhenIdle(*allocation);
  runtime::hostWaits(currentContext().device(), runtime::HostWait::Unpromised, thisThread.call);
}

}  // namespace

HIP_API hipError_t hipMalloc(void** pointer, size_t size) {
  return call([&] { allocateInto(pointer, size, MemoryKind::Device); });
}

HIP_API hipError_t hipExtMallocWithFlags(void** pointer, size_t size, unsigned flags) {
  return call([&] {
    const bool isSignal = flags == hipMallocSignalMemory;
    expect(isSignal ? size == sizeof(uint64_t)
                    : flags <= (since(6) ? hipDeviceMallocContiguous : hipDeviceMallocFinegrained));
    allocateInto(pointer, size, isSignal ? MemoryKind::Pinned : MemoryKind::Device, since(6) ? flags : 0,
                 isSignal);
  });
}

HIP_API hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call([&] { allocatePitched(pointer, pitch, {width, height, 1}); });
}

HIP_API hipError_t hipMemAllocPitch(hipDeviceptr_t* pointer, size_t* pitch, size_t width, size_t height,
                                    unsigned /*elementSize*/) {
  return call([&] { allocatePitched(pointer, pitch, {width, height, 1}); });
}

HIP_API hipError_t hipMalloc3D(hipPitchedPtr* pitched, hipExtent extent) {
  return call([&] {
    expect(pitched != nullptr);
    allocatePitched(&pitched->ptr, &pitched->pitch, extent);
    pitched->xsize = extent.width;
    pitched->ysize = extent.height;
  });
}

HIP_API hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  return call([&] {
    refuseZeroSize(size);
    expect(flags == hipMemAttachGlobal || flags == hipMemAttachHost);
    allocateInto(pointer, size, MemoryKind::Managed);
  });
}

HIP_API hipError_t hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  return call([&] { allocatePinned(pointer, size, flags); });
}

HIP_API hipError_t hipHostAlloc(void** pointer, size_t size, unsigned flags) {
  return call([&] { allocatePinned(pointer, size, flags); });
}

HIP_API hipError_t hipMallocHost(void** pointer, size_t size) {
  return call([&] { allocatePinned(pointer, size, 0); });
}

HIP_API hipError_t hipMemAllocHost(void** pointer, size_t size) {
  return call([&] { allocatePinned(pointer, size, 0); });
}

HIP_API hipError_t hipFree(void* pointer) {
  return call([&] { release(pointer, FreeCall::Device); }, givingUp());
}

HIP_API hipError_t hipHostFree(void* pointer) {
  return call([&] { release(pointer, FreeCall::Host); }, givingUp());
}

HIP_API hipError_t hipFreeHost(void* pointer) {
  return call([&] { release(pointer, FreeCall::Host); }, givingUp());
}

HIP_API hipError_t hipHostRegister(void* pointer, size_t size, unsigned flags) {
  return call([&] {
    expectUnsafeCallAllowed();
    const uintptr_t base = runtime::addressOf(pointer);
    constexpr unsigned kAllFlags = 0xf;
    expect(flags <= kAllFlags || !since(6));
    expect(pointer && size != 0 && !memory().isReserved(base) &&
           runtime::isAccessible(base, size, runtime::Access::Read));
    const runtime::AllocationRef registered = memory().adopt({.base = base,
                                                              .size = size,
                                                              .kind = MemoryKind::Registered,
                                                              .device = currentContext().index(),
                                                              .flags = flags});
    expect(registered != nullptr, hipErrorHostMemoryAlreadyRegistered);
  });
}

HIP_API hipError_t hipHostUnregister(void* pointer) {
  return call(
      [&] {
        expectUnsafeCallAllowed();
        expect(pointer != nullptr);
        const runtime::AllocationRef allocation = findAllocation(pointer);
        if (!allocation) reject(hipErrorHostMemoryNotRegistered, "the pointer is in no registered range");
        if (allocation->kind != MemoryKind::Registered) {
          checks().wrongFree(*allocation, allocation->kind == MemoryKind::Pinned ? "hipHostFree" : "hipFree");
          failSilently(hipErrorHostMemoryNotRegistered);
        }
        if (allocation->base != runtime::addressOf(pointer))
          checks().invalidFree(runtime::addressOf(pointer));
        freeWhenIdle(*allocation);
      },
      givingUp());
}

HIP_API hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  return call([&] {
    if (free) *free = memory().freeBytes(currentContext().index());
    if (total) *total = memory().deviceBytes();
  });
}

}  // namespace wavetank::hip
