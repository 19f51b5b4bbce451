// Making, finding and freeing the program's allocations.
#pragma once

#include <cstddef>

#include "api/hip/abi.h"
#include "runtime/memory.h"

namespace wavetank::hip {

// Fails the call if memory has run out. The size is not 0.
runtime::AllocationRef allocate(runtime::Allocation wanted);

// The live allocation that holds the pointer, or null.
runtime::AllocationRef findAllocation(const void* pointer);

// The same, but it fails the call unless all the bytes are in one allocation.
runtime::AllocationRef allocationHolding(const void* pointer, size_t bytes = 1);

// The allocation that a free of this pointer means. Fails the call if the program may not free it.
enum class FreeCall : uint8_t { Device, Host };
runtime::AllocationRef allocationToFree(const void* pointer, FreeCall used = FreeCall::Device);

inline bool isAccessFlags(hipMemAccessFlags flags) {
  return flags == hipMemAccessFlagsProtNone || flags == hipMemAccessFlagsProtRead ||
         flags == hipMemAccessFlagsProtReadWrite;
}

// Fails a call that AMD's runtime does not let ask for 0 bytes.
void refuseZeroSize(size_t size);

// Waits for all work that could be using the allocation, and frees it.
void freeWhenIdle(const runtime::Allocation& allocation);

// Frees it without waiting. False if another thread did so first.
bool retire(const runtime::Allocation& allocation, runtime::Memory::When when = runtime::Memory::When::Now);

}  // namespace wavetank::hip
