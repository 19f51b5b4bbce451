// The local rules that Graph applies to every value that it makes.
#pragma once

#include <array>

#include "ir/graph.h"

namespace wavetank::ir {

using Operands = std::array<Value, 3>;

// A simpler equal of the operation, or kNoValue. Of operands that commute, a constant is the second.
// No rule looks more than a few nodes deep.
Value simplify(Graph& graph, Op op, Type type, Operands operands);

}  // namespace wavetank::ir
