// Finds the values that rise by a fixed stride from lane to lane. One scalar stands for such a value, and
// an address with the right stride needs no gather.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/ir.h"

namespace wavetank::compiler {

// For each value, its stride within every aligned run of `lanes` lanes, if it has one: 0 if they are all
// equal. The first lane's value is then the node's operation on its operands' first lanes, which have
// strides too, unless the operation is one between lanes. `rowLanes` is as in jit::Request.
std::vector<std::optional<int64_t>> findStrides(const ir::Function& function, uint32_t lanes,
                                                uint32_t rowLanes);

}  // namespace wavetank::compiler
