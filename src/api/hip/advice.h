// Advice and prefetches for managed memory. Nothing has to move here, so they are only remembered.
#pragma once

#include "runtime/memory.h"

namespace wavetank::hip {

void forgetAdvice(const runtime::Allocation& allocation);

}  // namespace wavetank::hip
