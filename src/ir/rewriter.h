// Replaces values with equal ones throughout a tidy function whose pure nodes still float.
#pragma once

#include <functional>
#include <vector>

#include "ir/graph.h"

namespace wavetank::ir {

// The nodes that effects need, operands before users but for the operands of phis.
std::vector<Value> liveNodes(const Function& function);

class Rewriter : public Graph {
 public:
  // Gives a replacement for a pure node whose operands are done, or the node itself.
  using Rule = std::function<Value(Value)>;

  using Graph::Graph;

  // `to` must not be computed from `from`, except through a phi. Users follow at the next sweep.
  void replace(Value from, Value to);
  Value current(Value value);

  // Brings every live node up to date, simplifying it and applying `rule`, and drops needless phis and
  // accesses. Repeats, and tidies the blocks, until nothing changes.
  void sweep(const Rule& rule = {});

  // A phi in `block` whose operand for each predecessor, by position, is `incoming(position)`.
  Value makePhi(BlockId block, Type type, const std::function<Value(size_t)>& incoming);

 private:
  void sweepOnce();
  void dropDeadNodes();
  void updateOperands(Value user);
  Value visit(Value root);
  Value remake(Value value);
  void prunePhis(BlockId block);
  Value onlySource(Value phi);
  Value onlyConstant(Value phi);
  bool isDone(Value value) const { return index(value) < done_.size() && done_[index(value)]; }

  std::vector<Value> replacements_;
  std::vector<bool> done_;
  std::vector<Value> openPhis_;  // their operands are still to be visited
  std::vector<Value> visiting_;  // kept only to spare allocations
  const Rule* rule_ = nullptr;
  bool changed_ = false;
};

}  // namespace wavetank::ir
