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
             .wavesPerSimd = 8,
             .vgprsPerLane = 512,
             .vgprGranule = 8},
    GpuModel{.target = "gfx942",
             .productName = "AMD Instinct MI300X",
             .fixedFeatures = ":sramecc+",
             .major = 9,
             .minor = 4,
             .stepping = 2,
             .memoryBytes = uint64_t{192} << 30,
             .computeUnits = 304,
             .clockMHz = 2100,
             .memoryClockMHz = 1300,
             .memoryBusBits = 8192,
             .l2CacheBytes = 4 << 20,
             .wavesPerSimd = 8,
             .vgprsPerLane = 512,
             .vgprGranule = 8},
    GpuModel{.target = "gfx908",
             .productName = "AMD Instinct MI100",
             .fixedFeatures = ":sramecc+",
             .major = 9,
             .minor = 0,
             .stepping = 8,
             .memoryBytes = uint64_t{32} << 30,
             .computeUnits = 120,
             .clockMHz = 1502,
             .memoryClockMHz = 1200,
             .memoryBusBits = 4096,
             .l2CacheBytes = 8 << 20},
    GpuModel{.target = "gfx906",
             .productName = "AMD Instinct MI50",
             .fixedFeatures = ":sramecc+",
             .major = 9,
             .minor = 0,
             .stepping = 6,
             .memoryBytes = uint64_t{32} << 30,
             .computeUnits = 60,
             .clockMHz = 1725,
             .memoryClockMHz = 1000,
             .memoryBusBits = 4096,
             .l2CacheBytes = 4 << 20},
    GpuModel{.target = "gfx900",
             .productName = "Radeon Instinct MI25",
             .fixedFeatures = "",
             .major = 9,
             .minor = 0,
             .stepping = 0,
             .memoryBytes = uint64_t{16} << 30,
             .computeUnits = 64,
             .clockMHz = 1500,
             .memoryClockMHz = 945,
             .memoryBusBits = 2048,
             .l2CacheBytes = 4 << 20},
    GpuModel{.target = "gfx803",
             .productName = "Radeon RX 580",
             .fixedFeatures = "",
             .hasXnack = false,
             .major = 8,
             .minor = 0,
             .stepping = 3,
             .memoryBytes = uint64_t{8} << 30,
             .computeUnits = 36,
             .clockMHz = 1340,
             .memoryClockMHz = 2000,
             .memoryBusBits = 256,
             .l2CacheBytes = 2 << 20},
};

}  // namespace

std::span<const GpuModel> gpuModels() { return kGpus; }

const GpuModel& findGpu(std::string_view target) {
  std::vector<std::string_view> known;
  for (const GpuModel& gpu : kGpus) {
    if (gpu.target == target) return gpu;
    known.push_back(gpu.target);
  }
  throw Error(
      fmt::format("cannot present the GPU '{}'; the choices are: {}", target, fmt::join(known, ", ")));
}

std::string targetId(const GpuModel& gpu, bool xnack) {
  return fmt::format("{}{}{}", gpu.target, gpu.fixedFeatures,
                     !gpu.hasXnack ? ""
                     : xnack       ? ":xnack+"
                                   : ":xnack-");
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
