// A phi that is used before all its operands exist.
#pragma once

#include "compiler/arithmetic.h"

namespace wavetank::compiler {

// The builder simplifies as it goes, and would trust what it saw of an unfinished phi. So until the phi
// is complete it has one operand more, of which nothing can be known.
class LoopPhi {
 public:
  LoopPhi(llvm::Type* type, llvm::BasicBlock* block) : phi_(llvm::PHINode::Create(type, 3, "", block)) {
    llvm::BasicBlock& entry = block->getParent()->getEntryBlock();
    llvm::IRBuilder<> atEntry(&entry, entry.begin());
    phi_->addIncoming(atEntry.CreateLoad(type, block->getParent()->getArg(0)), &entry);
  }

  llvm::Value* value() const { return phi_; }
  void add(llvm::Value* incoming, llvm::BasicBlock* from) { phi_->addIncoming(incoming, from); }
  void complete() { llvm::cast<llvm::Instruction>(phi_->removeIncomingValue(0U))->eraseFromParent(); }

 private:
  llvm::PHINode* phi_;
};

}  // namespace wavetank::compiler
