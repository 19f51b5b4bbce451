// The control flow graph: tidying it, dominators and loops.
#pragma once

#include <vector>

#include "ir/ir.h"

namespace wavetank::ir {

// Folds constant branches, drops unreachable blocks, joins straight runs, gives every edge from a Branch a
// target with no other predecessor, and numbers the blocks in reverse postorder. Returns whether an edge
// was dropped.
bool tidyBlocks(Function& function);

// Puts a new block, ending with `terminator`, on an edge. The order of blocks is stale until tidied.
BlockId splitEdge(Function& function, BlockId from, BlockId to, Op terminator, uint64_t imm = 0);

struct Loop {
  BlockId header;
  std::vector<BlockId> blocks;  // in order, inner loops included
  bool contains(BlockId block) const;
};

// Facts about a tidy function's blocks.
class ControlFlow {
 public:
  explicit ControlFlow(const Function& function);

  BlockId parent(BlockId block) const { return parent_[index(block)]; }  // the immediate dominator
  bool dominates(BlockId a, BlockId b) const;
  BlockId commonDominator(BlockId a, BlockId b) const;

  // Natural loops, the outer before the inner. A cycle with several entries is none.
  const std::vector<Loop>& loops() const { return loops_; }
  uint32_t loopDepth(BlockId block) const { return depth_[index(block)]; }

 private:
  void findDominators(const Function& function);
  void findLoops(const Function& function);

  std::vector<BlockId> parent_;
  std::vector<uint32_t> treeOrder_;  // a preorder of the dominator tree
  std::vector<uint32_t> treeSize_;
  std::vector<Loop> loops_;
  std::vector<uint32_t> depth_;
};

}  // namespace wavetank::ir
