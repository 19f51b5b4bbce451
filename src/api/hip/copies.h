// Checks a copy's arguments without queueing it. These fail the call if they are wrong.
#pragma once

#include <optional>

#include "api/hip/abi.h"
#include "api/hip/region.h"

namespace wavetank::hip {

// Nothing for an empty box.
std::optional<runtime::CopyCommand> copyCommand(const Place& to, const Place& from,
                                                const runtime::Extent& extent, hipMemcpyKind kind);
std::optional<runtime::CopyCommand> copyCommand(const hipMemcpy3DParms& copy);

void* partOfSymbol(const void* symbol, size_t offset, size_t bytes, runtime::Access access);

}  // namespace wavetank::hip
