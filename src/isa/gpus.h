// The GPUs whose code can be decoded. A feature is the set of those that have it.
#pragma once

#include <cstdint>

namespace wavetank::isa {

using GpuSet = uint32_t;

// Oldest first.
constexpr GpuSet kGfx803 = 1U << 0;
constexpr GpuSet kGfx900 = 1U << 1;
constexpr GpuSet kGfx906 = 1U << 2;
constexpr GpuSet kGfx908 = 1U << 3;
constexpr GpuSet kGfx90a = 1U << 4;
constexpr GpuSet kGfx942 = 1U << 5;
constexpr GpuSet kEveryGpu = ~GpuSet{0};

constexpr GpuSet before(GpuSet gpu) { return gpu - 1; }
constexpr GpuSet from(GpuSet gpu) { return ~before(gpu); }

// Relative moves of vector registers, M0 as the limit of LDS, and apertures that only the queue tells.
constexpr GpuSet kGfx8 = before(kGfx900);
// GLOBAL, SCRATCH, offsets in FLAT, packed halves, op_sel, d16 accesses, and scalars in SDWA.
constexpr GpuSet kGfx9 = from(kGfx900);
// Every way to sample an image, and DS operations between two addresses.
constexpr GpuSet kGraphics = before(kGfx90a);
// Registers with error correction, unless the code asks for a card that has it off.
constexpr GpuSet kSramEcc = from(kGfx906);
// Dot products, v_fmac_f32 and v_fma_mix.
constexpr GpuSet kDeepLearning = from(kGfx906);
// Matrix cores, accumulation registers and float atomics.
constexpr GpuSet kMatrix = from(kGfx908);
// Packed floats, double atomics, and work-item ids packed in v0.
constexpr GpuSet kCdna2 = from(kGfx90a);
// Scope bits, scratch without a descriptor and 8-bit floats; but no images, and no unfused v_mad_f32.
constexpr GpuSet kCdna3 = from(kGfx942);

}  // namespace wavetank::isa
