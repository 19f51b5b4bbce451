#include "api/hip/allocation.h"

#include "api/hip/advice.h"
#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/graph_memory.h"
#include "api/hip/pool.h"
#include "runtime/align.h"

namespace wavetank::hip {

runtime::AllocationRef allocate(runtime::Allocation wanted) {
  // Programs count on host memory starting a page, as it does with AMD's runtime.
  const size_t alignment =
      wanted.kind == runtime::MemoryKind::Device ? runtime::Memory::kAlignment : runtime::kPageSize;
  runtime::AllocationRef allocation = memory().allocate(std::move(wanted), alignment);
  if (!allocation) checks().outOfMemory();
  expect(allocation != nullptr, hipErrorOutOfMemory);
  return allocation;
}

runtime::AllocationRef findAllocation(const void* pointer) {
  return memory().find(runtime::addressOf(pointer));
}

runtime::AllocationRef allocationHolding(const void* pointer, size_t bytes) {
  runtime::AllocationRef allocation = findAllocation(pointer);
  if (!allocation) reject(hipErrorInvalidValue, "the pointer is in no live allocation or registered range");
  if (!allocation->contains(runtime::addressOf(pointer), bytes))
    reject(hipErrorInvalidValue, "the range runs past the end of its allocation");
  return allocation;
}

// AMD's runtime accepts a pointer into the middle of an allocation, and either call for any kind.
runtime::AllocationRef allocationToFree(const void* pointer, FreeCall used) {
  if (!pointer) rejectNull();
  const uintptr_t address = runtime::addressOf(pointer);
  runtime::AllocationRef allocation = findAllocation(pointer);
  if (allocation && allocation->owner == runtime::Owner::OtherProcess) {
    checks().wrongFree(*allocation, allocation->isVirtual ? "hipMemUnmap" : "hipIpcCloseMemHandle");
    failSilently(hipErrorInvalidValue);
  }
  if (!allocation || allocation->owner != runtime::Owner::Program) {
    checks().invalidFree(address);
    failSilently(hipErrorInvalidValue);
  }
  if (allocation->kind == runtime::MemoryKind::Registered) {
    checks().wrongFree(*allocation, "hipHostUnregister");
    failSilently(hipErrorInvalidValue);
  }
  const bool isHost = allocation->kind == runtime::MemoryKind::Pinned && !allocation->isSignal;
  // A query calls managed memory the host's, so layers that ask first give it to hipHostFree.
  const bool isEither = allocation->kind == runtime::MemoryKind::Managed;
  if (address != allocation->base) {
    checks().invalidFree(address);
  } else if (isHost != (used == FreeCall::Host) && !isEither) {
    checks().wrongFree(*allocation, isHost ? "hipHostFree" : "hipFree");
  }
  return allocation;
}

void refuseZeroSize(size_t size) {
  if (size != 0) return;
  checks().zeroSize(true);
  failSilently(hipErrorInvalidValue);
}

void freeWhenIdle(const runtime::Allocation& allocation) {
  runtime::Runtime& core = runtime::Runtime::get();
  // HIP promises no wait in these cases. It is made all the same, since the pages are about to go.
  if (allocation.kind == runtime::MemoryKind::Registered || isPooled(allocation) ||
      isGraphMemory(allocation)) {
    core.synchronize();
  } else {
    for (uint32_t device = 0; device < core.deviceCount(); ++device)
      if (allocation.kind != runtime::MemoryKind::Device || device == allocation.device)
        runtime::hostWaits(core.device(device), runtime::HostWait::SideEffect, thisThread.call);
  }
  // In this order, a use that another thread submits meanwhile is found by one or the other.
  if (retire(allocation)) return runtime::hostFrees(allocation, thisThread.call);
  checks().invalidFree(allocation.base);
  failSilently(hipErrorInvalidValue);
}

bool retire(const runtime::Allocation& allocation, runtime::Memory::When when) {
  if (!memory().free(allocation, when)) return false;
  leavePool(allocation);
  leaveGraphMemory(allocation);
  forgetAdvice(allocation);
  return true;
}

}  // namespace wavetank::hip
