// What is known of an integer's bits, and what operations make of that.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "ir/ir.h"

namespace wavetank::ptx {

struct Bits {
  uint64_t zeros = 0;
  uint64_t ones = 0;
  uint64_t most = UINT64_MAX;  // unsigned

  static Bits exactly(uint64_t value) { return {~value, value, value}; }
  static Bits upTo(uint64_t most) { return Bits{0, 0, most}.as(ir::Type::B64); }
  static Bits multipleOf(uint64_t alignment) { return {alignment - 1, 0, ~(alignment - 1)}; }

  uint64_t known() const { return zeros | ones; }
  std::optional<uint64_t> constant() const { return ~known() == 0 ? std::optional(ones) : std::nullopt; }
  bool allows(uint64_t value) const { return (value & zeros) == 0 && (~value & ones) == 0 && value <= most; }
  Bits as(ir::Type type) const;
  Bits either(const Bits& other) const;
  // Only the unbroken run of known bits at the bottom.
  Bits lowest() const;

  bool operator==(const Bits&) const = default;
};

// For a lane-wise operation whose result has that type.
Bits bitsOf(ir::Op op, ir::Type type, std::span<const Bits> operands);

}  // namespace wavetank::ptx
