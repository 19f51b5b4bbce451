// Which GPU is presented: the one asked for, or else one that the program has code for.
#pragma once

#include <string_view>

#include "runtime/export.h"
#include "runtime/gpu.h"

namespace wavetank::runtime {

// An API tells of the bundles that are linked into the program. They are read only when the GPU is chosen.
WAVETANK_EXPORT void addLinkedBundle(const void* bundle);
WAVETANK_EXPORT void removeLinkedBundle(const void* bundle);

// With no target asked for, it is the GPU that most bundles serve: libraries hold code for many, and the
// program for few. Throws Error if there is no such GPU.
const GpuModel& chooseGpu(std::string_view target, bool xnack);

}  // namespace wavetank::runtime
