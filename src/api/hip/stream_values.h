// Waits for words of memory and writes to them, in batches.
#pragma once

#include "api/hip/abi.h"
#include "runtime/command.h"

namespace wavetank::hip {

// Fails the call if the operation is wrong.
runtime::Action actionOf(const hipStreamBatchMemOpParams& operation);

}  // namespace wavetank::hip
