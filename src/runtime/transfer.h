// Copies and fills.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/command.h"
#include "runtime/export.h"
#include "runtime/host_memory.h"

namespace wavetank::runtime {

// The bytes from the first of a box, which is not empty, to its last. Nothing if that overflows.
WAVETANK_EXPORT std::optional<size_t> spanOf(const Region& region, const Extent& extent);

// Whether every row can be touched without a fault, as `isAccessible` has it.
WAVETANK_EXPORT bool rowsAreAccessible(const Region& region, const Extent& extent, Access access);

// Whether its rows and slices follow each other without a gap.
bool isDense(const Region& region, const Extent& extent);
uint32_t repeatedPattern(const FillCommand& command);  // to four bytes

// Large ones are shared between up to `threads` threads. Under `check` they reach protected pages, and keep
// the record of written bytes.
void copy(const CopyCommand& command, uint32_t threads);
void fill(const FillCommand& command, uint32_t threads);

}  // namespace wavetank::runtime
