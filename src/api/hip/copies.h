// Checks copies and queues them. These fail the call if their arguments are wrong.
#pragma once

#include <optional>

#include "api/hip/abi.h"
#include "api/hip/region.h"
#include "api/hip/stream.h"

namespace wavetank::hip {

// Nothing for an empty box.
std::optional<runtime::CopyCommand> copyCommand(const Place& to, const Place& from,
                                                const runtime::Extent& extent, hipMemcpyKind kind);
std::optional<runtime::CopyCommand> copyCommand(const hipMemcpy3DParms& copy);
std::optional<runtime::CopyCommand> copyCommand(const HIP_MEMCPY3D& copy);

void enqueue(std::optional<runtime::CopyCommand> command, hipStream_t handle, Stream::Wait wait);

void* partOfSymbol(const void* symbol, size_t offset, size_t bytes, runtime::Access access);

}  // namespace wavetank::hip
