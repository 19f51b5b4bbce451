// Lays out a function's values in a wave's frame. Values that are never live together share a slot, so
// that the frame stays in the first-level cache.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/ir.h"

namespace wavetank::engine {

struct SlotNeeds {
  // Its results may take the slots of operands that it uses for the last time.
  struct Step {
    std::vector<ir::Value> uses;
    std::vector<ir::Value> results;
  };

  std::vector<uint32_t> bytes;               // by value: a power of two, or 0 for no slot
  std::vector<std::vector<ir::Value>> phis;  // by block: those that are set on the way in
  std::vector<std::vector<Step>> steps;      // by block
};

struct Slots {
  std::vector<uint32_t> offsets;  // by value; aligned to its size, up to 64
  uint32_t frameBytes = 0;

  uint32_t reserve(uint32_t bytes);
};

// Where it can, gives a phi and its operands the same slot.
Slots assignSlots(const ir::Function& function, const SlotNeeds& needs);

}  // namespace wavetank::engine
