// The GPUs that wavetank can present, as data.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "isa/code_object.h"
#include "runtime/export.h"

namespace wavetank::runtime {

struct GpuModel {
  std::string_view target;  // "gfx90a"
  std::string_view productName;
  std::string_view fixedFeatures;  // of its target id, other than xnack
  bool hasXnack = true;
  uint32_t major = 0;
  uint32_t minor = 0;
  uint32_t stepping = 0;

  uint64_t memoryBytes = 0;
  uint32_t computeUnits = 0;
  uint32_t clockMHz = 0;
  uint32_t memoryClockMHz = 0;
  uint32_t memoryBusBits = 0;
  uint32_t l2CacheBytes = 0;

  uint32_t waveSize = 64;
  uint32_t maxGroupSize = 1024;
  uint32_t localBytes = 64 * 1024;  // for a compute unit, and at most for a group
  uint32_t maxPrivateBytes = 128 * 1024 - 16;
  uint32_t simdsPerUnit = 4;
  uint32_t wavesPerSimd = 10;
  uint32_t vgprsPerLane = 256;
  uint32_t vgprGranule = 4;
  uint32_t sgprsPerSimd = 800;
};

// The preferred one first.
std::span<const GpuModel> gpuModels();

// Throws Error if there is no such GPU.
const GpuModel& findGpu(std::string_view target);

// As AMD's runtimes name the GPU: "gfx90a:sramecc+:xnack-".
WAVETANK_EXPORT std::string targetId(const GpuModel& gpu, bool xnack);

// How many waves of the kernel one compute unit has registers for.
WAVETANK_EXPORT uint32_t wavesPerUnit(const GpuModel& gpu, const isa::Kernel& kernel);

// How many of its groups one compute unit holds at once. `groupSize` is not 0.
WAVETANK_EXPORT uint32_t groupsPerUnit(const GpuModel& gpu, const isa::Kernel& kernel, uint32_t groupSize,
                                       uint64_t dynamicLocalBytes);

}  // namespace wavetank::runtime
