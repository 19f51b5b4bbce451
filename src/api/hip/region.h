// Checks the memory on one side of a copy or fill.
#pragma once

#include <cstddef>

#include "api/hip/abi.h"
#include "runtime/call_checks.h"
#include "runtime/command.h"
#include "runtime/host_memory.h"

namespace wavetank::hip {

// Where a box lies, in the program's terms. A pitch or a height of 0 means that of the box.
struct Place {
  const void* pointer = nullptr;
  size_t rowPitch = 0;
  size_t rowsPerSlice = 0;
  hipPos origin{};
};

// Finds the allocation, if there is one. Fails the call if the box, which is not empty, runs off it.
runtime::Region locate(const Place& place, const runtime::Extent& extent, runtime::Access access);

// Fails the call for a side that must be in an allocation, and is not.
[[noreturn]] void failStray(const runtime::TransferSide& side);

// Fails the call, saying why, if the region is memory of the program's own that cannot be touched.
void expectAccessible(const runtime::Region& region, const runtime::Extent& extent, runtime::Access access);

}  // namespace wavetank::hip
