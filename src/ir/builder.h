// Makes IR. `Graph` makes pure values, folding and sharing them; `Builder` adds blocks, effects and
// variables for a front end.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace wavetank::ir {

class Builder : public Graph {
 public:
  // Starts in the entry block, which nothing may branch to.
  explicit Builder(Function& function);

  BlockId addBlock();
  // Blocks may be filled in any order; values fold sooner if a block's predecessors come before it.
  void enter(BlockId block);

  // Mutable variables, numbered densely by the caller, that become SSA values. One that was never set
  // is Undef.
  Value get(uint32_t variable, Type type);
  void set(uint32_t variable, Value value);

  Value load(Access access, Value address, Value mask);
  Value part(Value load, uint32_t byteOffset, Type type = Type::B32);
  void store(Access access, Value address, Value mask, std::span<const Value> data);
  Value atomic(Access access, Value address, Value mask, std::span<const Value> data);
  void fence(FenceKind kind = FenceKind::Invalidate);
  Value clock(uint32_t ticksEachMicrosecond);
  void interrupt();
  void writeRegister(uint32_t index, Value value);
  void writeLaneRegister(uint32_t index, Value value);

  // These go on in a new block.
  void barrier();
  void sleep();
  void trapIf(Value uniformCondition, Trap trap);

  // These end the block; `enter` another.
  void goTo(BlockId target);
  void branch(Value uniformCondition, BlockId ifTrue, BlockId ifFalse);
  void jump(Value address, JumpKind kind);
  void end();
  void trap(Trap trap);

  // Completes the phis. Call once, when every block has ended.
  void finish();

 private:
  struct OpenPhi {
    Value phi;
    uint32_t variable;
  };

  Value append(Op op, Type type, std::vector<Value> args, uint64_t imm = 0);
  void link(BlockId target);
  void continueAfter(Op terminator, uint64_t imm);
  Value lookUp(BlockId block, uint32_t variable, Type type, bool edgesKnown);

  BlockId current_ = kEntryBlock;
  std::vector<std::unordered_map<uint32_t, Value>> definitions_;
  std::vector<bool> isContinuation_;  // its one predecessor is known from the start
  std::vector<OpenPhi> openPhis_;
};

}  // namespace wavetank::ir
