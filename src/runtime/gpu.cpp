#include "runtime/gpu.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "runtime/align.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

constexpr uint32_t kSgprGranule = 16;

// The preferred one first.
constexpr std::array kGpus{
    // One of the card's two dies, which programs see as a device of its own.
    GpuModel{.target = "gfx90a",
             .alias = "mi250x",
             .productName = "AMD Instinct MI250X",
             .fixedFeatures = ":sramecc+",
             .major = 9,
             .minor = 0,
             .stepping = 10,
             .memoryBytes = uint64_t{64} << 30,
             .computeUnits = 110,
             .clockMHz = 1700,
             .memoryClockMHz = 1600,
             .memoryBusBits = 4096,
             .l2CacheBytes = 8 << 20,
             .vgprsPerLane = 512,
             .vgprGranule = 8},
};

}  // namespace

const GpuModel& findGpu(std::string_view name) {
  if (name.empty()) return kGpus.front();
  std::vector<std::string> known;
  for (const GpuModel& gpu : kGpus) {
    if (gpu.target == name || gpu.alias == name) return gpu;
    known.push_back(fmt::format("{} ({})", gpu.target, gpu.alias));
  }
  throw Error(fmt::format("cannot present the GPU '{}'; the choices are: {}", name, fmt::join(known, ", ")));
}

uint32_t wavesPerUnit(const GpuModel& gpu, const isa::Kernel& kernel) {
  const uint64_t byVgprs = gpu.vgprsPerLane / alignUp(std::max(kernel.vgprCount, 1U), gpu.vgprGranule);
  const uint64_t bySgprs = gpu.sgprsPerSimd / alignUp(std::max(kernel.sgprCount, 1U), kSgprGranule);
  return gpu.simdsPerUnit * std::clamp<uint64_t>(std::min(byVgprs, bySgprs), 1, gpu.wavesPerSimd);
}

uint32_t groupsPerUnit(const GpuModel& gpu, const isa::Kernel& kernel, uint32_t groupSize,
                       uint64_t dynamicLocalBytes) {
  if (groupSize > gpu.maxGroupSize || dynamicLocalBytes > gpu.localBytes) return 0;
  const uint64_t byRegisters = wavesPerUnit(gpu, kernel) / divideUp(groupSize, gpu.waveSize);
  const uint64_t localBytes = kernel.descriptor.groupSegmentSize + dynamicLocalBytes;
  return localBytes == 0 ? byRegisters : std::min(byRegisters, gpu.localBytes / localBytes);
}

}  // namespace wavetank::runtime
