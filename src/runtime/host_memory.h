// Questions about the process's ordinary memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/export.h"

namespace wavetank::runtime {

enum class Access : uint8_t { Read, Write };

// Whether the whole range can be touched without a fault. It may commit the range's pages. Before Linux 5.14
// only unmapped pages are found, not protected ones.
WAVETANK_EXPORT bool isAccessible(uintptr_t address, size_t size, Access access);

uint64_t physicalMemoryBytes();

// The system's limit on the mappings of a process, `vm.max_map_count`.
size_t maxMappings();

}  // namespace wavetank::runtime
