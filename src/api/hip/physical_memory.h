// The memory behind a handle of hipMemCreate, which can be mapped at many addresses.
#pragma once

#include <cstddef>
#include <cstdint>

#include "api/hip/abi.h"
#include "runtime/memory.h"

namespace wavetank::hip {

// Its members fail the call if the system refuses.
class PhysicalMemory {
 public:
  // New zeros, or the memory behind a descriptor of `share`, which stays the caller's.
  PhysicalMemory(const hipMemAllocationProp& properties, size_t size);
  PhysicalMemory(const hipMemAllocationProp& properties, int descriptor);
  ~PhysicalMemory();
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;

  const hipMemAllocationProp& properties() const { return properties_; }
  size_t size() const { return home_->size; }

  // Maps its first bytes over reserved pages, without access.
  void mapAt(uintptr_t address, size_t size) const;
  // A new descriptor. It must have been asked for in the properties.
  int share() const;

 private:
  void attach(size_t size, runtime::Owner owner);

  const hipMemAllocationProp properties_;
  int file_ =
      -1;  // only if it may be shared, since programs make more handles than they may have descriptors
  runtime::AllocationRef home_;
};

// Drops whatever is mapped there, and leaves the pages without access.
void clearPages(uintptr_t address, size_t size);

}  // namespace wavetank::hip
