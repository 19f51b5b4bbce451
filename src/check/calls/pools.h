// What a program's own allocator says of its pools, through include/wavetank/pool.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wavetank::check {

// Memory that is in no allocation is ignored, so one allocator may serve pageable memory too.
void declarePool(uintptr_t base, size_t size);
void retirePool(uintptr_t base);
void declarePoolBlock(uintptr_t base, size_t size);
void retirePoolBlock(uintptr_t base);

bool isInPool(uintptr_t address);
// Stops checking the pool that holds the address.
void abandonPool(uintptr_t address);

}  // namespace wavetank::check
