#include "api/hip/allocation.h"

#include "api/hip/advice.h"
#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/pool.h"
#include "runtime/align.h"

namespace wavetank::hip {

runtime::AllocationRef allocate(runtime::Allocation wanted) {
  // Programs count on host memory starting a page, as it does with AMD's runtime.
  const size_t alignment =
      wanted.kind == runtime::MemoryKind::Device ? runtime::Memory::kAlignment : runtime::kPageSize;
  runtime::AllocationRef allocation = memory().allocate(std::move(wanted), alignment);
  expect(allocation != nullptr, hipErrorOutOfMemory);
  return allocation;
}

runtime::AllocationRef findAllocation(const void* pointer) {
  return memory().find(runtime::addressOf(pointer));
}

runtime::AllocationRef allocationHolding(const void* pointer, size_t bytes) {
  runtime::AllocationRef allocation = findAllocation(pointer);
  expect(allocation && allocation->contains(runtime::addressOf(pointer), bytes));
  return allocation;
}

// AMD's runtime accepts a pointer into the middle of an allocation.
runtime::AllocationRef allocationToFree(const void* pointer) {
  runtime::AllocationRef allocation = allocationHolding(pointer);
  expect(allocation->owner == runtime::Owner::Program && allocation->kind != runtime::MemoryKind::Registered);
  return allocation;
}

void freeWhenIdle(const runtime::Allocation& allocation) {
  runtime::Runtime& core = runtime::Runtime::get();
  if (allocation.kind == runtime::MemoryKind::Device) {
    core.device(allocation.device).synchronize();
  } else {
    core.synchronize();
  }
  expect(retire(allocation));
}

bool retire(const runtime::Allocation& allocation, runtime::Memory::When when) {
  if (!memory().free(allocation, when)) return false;
  leavePool(allocation);
  forgetAdvice(allocation);
  return true;
}

}  // namespace wavetank::hip
