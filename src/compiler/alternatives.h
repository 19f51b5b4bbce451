// A chain of if, else if and else, in which each arm gives the same kinds of results.
#pragma once

#include <llvm/IR/MDBuilder.h>

#include "compiler/arithmetic.h"

namespace wavetank::compiler {

class Alternatives {
 public:
  using Results = llvm::SmallVector<llvm::Value*>;
  using Arm = llvm::function_ref<Results()>;
  enum class Odds : uint8_t { Even, Sure };

  explicit Alternatives(Builder& builder) : b_(builder) {}

  // Whether an arm so far is always taken, so that no more are needed.
  bool isSettled() const { return settled_; }

  void when(llvm::Value* condition, Odds odds, Arm arm) {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition);
    if (settled_ || (known != nullptr && known->isZero())) return;
    if (known != nullptr) {
      settled_ = true;
      finish(arm());
      return;
    }
    llvm::BasicBlock* taken = newBlock();
    llvm::BasicBlock* rest = newBlock();
    b_.CreateCondBr(condition, taken, rest,
                    llvm::MDBuilder(b_.getContext()).createBranchWeights(odds == Odds::Sure ? 2000 : 2, 1));
    b_.SetInsertPoint(taken);
    finish(arm());
    b_.SetInsertPoint(rest);
  }

  Results otherwise(Arm arm) {
    when(b_.getTrue(), Odds::Sure, arm);
    if (ends_.size() == 1) return ends_[0].second;
    llvm::BasicBlock* join = newBlock();
    for (const auto& [block, results] : ends_) llvm::BranchInst::Create(join, block);
    b_.SetInsertPoint(join);
    Results merged;
    for (size_t i = 0; i < ends_[0].second.size(); i++) {
      llvm::PHINode* phi = b_.CreatePHI(ends_[0].second[i]->getType(), ends_.size());
      for (const auto& [block, results] : ends_) phi->addIncoming(results[i], block);
      merged.push_back(phi);
    }
    return merged;
  }

 private:
  llvm::BasicBlock* newBlock() {
    return llvm::BasicBlock::Create(b_.getContext(), "", b_.GetInsertBlock()->getParent());
  }
  void finish(Results results) { ends_.emplace_back(b_.GetInsertBlock(), std::move(results)); }

  Builder& b_;
  llvm::SmallVector<std::pair<llvm::BasicBlock*, Results>, 4> ends_;
  bool settled_ = false;
};

}  // namespace wavetank::compiler
