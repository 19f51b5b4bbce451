// The lane-wise operations in LLVM IR. They must agree with ir/evaluate.h bit for bit.
#pragma once

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include "ir/ir.h"

namespace wavetank::compiler {

using Builder = llvm::IRBuilder<llvm::InstSimplifyFolder>;

// Operands and results are integers: all scalars, or all vectors but for a Select's condition.
llvm::Value* emitLaneWise(Builder& builder, ir::Op op, llvm::ArrayRef<llvm::Value*> operands);

// The same bits, of which LLVM then knows nothing. It takes no instruction.
llvm::Value* hideFloat(Builder& builder, llvm::Value* value);

}  // namespace wavetank::compiler
