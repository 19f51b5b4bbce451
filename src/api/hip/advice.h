// Advice and prefetches for managed memory. Nothing has to move here, so they are only remembered.
#pragma once

#include "runtime/memory.h"

namespace wavetank::hip {

// Whether the program has asked that blocking copies and fills of it always wait.
bool syncsOperations(const runtime::Allocation& allocation);

void forgetAdvice(const runtime::Allocation& allocation);

}  // namespace wavetank::hip
