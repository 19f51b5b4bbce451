// Loads, stores and atomics in LLVM IR: the quickest form that the addresses allow.
#pragma once

#include "compiler/values.h"

namespace wavetank::compiler {

class Accesses {
 public:
  explicit Accesses(Values& values) : values_(values) {}

  // Gives the Parts of a load, or the result of an atomic. A Scalar load has no chunk.
  llvm::SmallVector<llvm::Value*> emit(ir::Value access, const Chunk* chunk);

 private:
  class Site;

  Values& values_;
  llvm::Value* scratch_ = nullptr;  // for what the services are given
};

}  // namespace wavetank::compiler
