// Addresses that the program reserves, and maps memory into itself.
#pragma once

#include "runtime/memory.h"

namespace wavetank::hip {

// Whether it stands for mappings. Those that touch are one allocation, so that an access may span them.
bool isVirtual(const runtime::Allocation& allocation);

}  // namespace wavetank::hip
