// Takes a function from a front end to the form that engines read.
#pragma once

#include <functional>

#include "ir/ir.h"

namespace wavetank::ir {

class Rewriter;

// What holds for every launch that the optimised function will serve.
struct Assumptions {
  bool fullWaves = false;   // every lane is a work-item
  bool flatGroups = false;  // LocalIdY and LocalIdZ are 0
};

// What only some engines need.
struct Keep {
  bool drains = false;     // where a wave's stores are not seen in order without them
  bool loadMasks = false;  // where a load that no lane asked for would be reported
};

// Afterwards:
// - Blocks are in reverse postorder, and no edge from a Branch leads to a block with phis.
// - Every node is used, knows whether it varies, and stands in a block after its operands. Const nodes
//   alone stand in none, and there is no Undef or Active.
// - Nodes are numbered in the order in which they stand. The Parts of a Load directly follow it.
// - Every loop that may be waiting for another wave holds a Yield.
//
// `instrument` is called once the data flow of the source is recovered, while every access still has its
// mask.
void optimize(Function& function, const Assumptions& assumptions = {},
              const std::function<void(Rewriter&)>& instrument = {}, Keep keep = {});

}  // namespace wavetank::ir
