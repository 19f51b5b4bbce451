// Allocations from pools, and host memory that has been locked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace wavetank::runtime {
struct Allocation;
}

namespace wavetank::hsa {

// It waits for nothing, as AMD's runtime does not. False if it was freed already.
bool release(const runtime::Allocation& allocation);
void freeAllMemory();

// Whether locks cover all these bytes.
bool isLocked(uintptr_t start, size_t bytes);
void unlockAllMemory();

// HIP 5 counts on locked memory having another address on the GPU. So beneath it, a lock gives a disguised
// one, which these turn back: in a copy, and in a kernel's arguments. They leave anything else as it is.
uintptr_t undisguised(uintptr_t address);
void undisguiseAll(std::span<std::byte> arguments);

}  // namespace wavetank::hsa
