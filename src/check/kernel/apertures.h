// Which memory a flat address was meant for.
#pragma once

#include "ir/ir.h"

namespace wavetank::check {

// A negative index takes an address below its aperture, where no other memory is.
constexpr uint64_t kBelowAperture = uint64_t{1} << 31U;

// Of LDS or of private memory.
constexpr uint64_t apertureOf(ir::Space space) {
  return uint64_t{space == ir::Space::Local ? ir::kLocalAperture : ir::kPrivateAperture} << 32U;
}

constexpr bool isMeantFor(ir::Space space, uint64_t address) {
  return address - apertureOf(space) + kBelowAperture <= kBelowAperture + UINT32_MAX;
}

}  // namespace wavetank::check
