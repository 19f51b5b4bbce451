// The code of a whole function, as an engine::CompiledEntry.
#pragma once

#include "compiler/plan.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace wavetank::compiler {

llvm::Function& emitFunction(const Plan& plan, llvm::Module& module);

}  // namespace wavetank::compiler
