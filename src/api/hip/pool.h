// Stream-ordered memory. Addresses are never reused, so a pool caches nothing and only keeps the accounts.
#pragma once

#include "runtime/memory.h"

namespace wavetank::hip {

bool isPooled(const runtime::Allocation& allocation);

// Credits the pool that a freed allocation came from, if any.
void leavePool(const runtime::Allocation& allocation);

}  // namespace wavetank::hip
