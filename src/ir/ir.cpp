#include "ir/ir.h"

#include <algorithm>
#include <array>

namespace wavetank::ir {

size_t Block::positionOf(BlockId predecessor) const {
  return std::ranges::find(predecessors, predecessor) - predecessors.begin();
}

std::string_view name(Op op) {
  static constexpr std::array<std::string_view, kOpCount> kNames = {
#define OP(name, operands, result, traits) #name,
#include "ir/ops.def"
#undef OP
  };
  return kNames[static_cast<size_t>(op)];
}

}  // namespace wavetank::ir
