// Takes a function from a front end to the form that engines read.
#pragma once

#include "ir/ir.h"

namespace wavetank::ir {

// What holds for every launch that the optimised function will serve.
struct Assumptions {
  bool fullWaves = false;   // every lane is a work-item
  bool flatGroups = false;  // LocalIdY and LocalIdZ are 0
};

// Afterwards:
// - Blocks are in reverse postorder, and no edge from a Branch leads to a block with phis.
// - Every node is used, knows whether it varies, and stands in a block after its operands. Const nodes
//   alone stand in none, and there is no Undef or Active.
// - Nodes are numbered in the order in which they stand. The Parts of a Load directly follow it.
// - Every loop that may be waiting for another wave holds a Yield.
void optimize(Function& function, const Assumptions& assumptions = {});

}  // namespace wavetank::ir
