// Which GPU is presented: the one asked for, or else one that the program has code for.
#pragma once

#include <cstdint>

#include "runtime/export.h"
#include "runtime/gpu.h"

namespace wavetank {
struct Options;
}

namespace wavetank::runtime {

// What the compiler puts in the section .hipFatBinSegment.
struct BundleWrapper {
  uint32_t magic;
  uint32_t version;
  const void* bundle;
  const void* unused;

  bool isSound() const { return magic == 0x48495046 && version == 1; }  // "HIPF"
};

// An API tells of the bundles that are linked into the program. They are read only when the GPU is chosen.
WAVETANK_EXPORT void addLinkedBundle(const void* bundle);
WAVETANK_EXPORT void removeLinkedBundle(const void* bundle);

// With no target asked for, it is the GPU that most bundles serve: libraries hold code for many, and the
// program for few. Throws Error if there is no such GPU.
const GpuModel& chooseGpu(const Options& options);

}  // namespace wavetank::runtime
