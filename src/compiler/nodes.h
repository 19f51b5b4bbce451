// The code of each node that is neither a phi nor a terminator.
#pragma once

#include "compiler/accesses.h"

namespace wavetank::compiler {

// The operands must have been fetched, but for those that are read across lanes.
class Nodes {
 public:
  explicit Nodes(Values& values)
      : values_(values), b_(values.builder()), plan_(values.plan()), accesses_(values) {}

  // Defines the value, or a load's Parts. A Scalar or Word has no chunk.
  void emit(ir::Value value, Chunk* chunk);

  // Does a Permute for the whole wave, ahead of its chunks.
  void preparePermute(ir::Value value);

 private:
  llvm::Value* compute(ir::Value value, const Chunk* chunk);
  llvm::Value* laneWise(ir::Value value, const Chunk* chunk);
  llvm::Value* findEqualLane(const ir::Node& node);
  llvm::Value* compareRegular(const ir::Node& node);
  llvm::Value* betweenLanes(ir::Value value, const Chunk* chunk);

  llvm::Value* observe(const ir::Node& node);

  Values& values_;
  Builder& b_;
  const Plan& plan_;
  Accesses accesses_;
  llvm::DenseMap<uint32_t, llvm::Value*> permuted_;
  llvm::Value* observed_ = nullptr;  // room for the operands of any Observe
};

// Runs `body` for i = 0, step, 2 step... below the wave's size. The code of `body` is written once. It is
// given what it last returned, starting from `carried`, and the loop gives what it returns last.
using Carried = llvm::SmallVector<llvm::Value*>;
Carried emitLaneLoop(Builder& builder, uint32_t step, const Carried& carried,
                     llvm::function_ref<Carried(llvm::Value* lane, Carried carried)> body);

}  // namespace wavetank::compiler
