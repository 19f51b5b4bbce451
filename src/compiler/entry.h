// The ways into and out of a function's code.
#pragma once

#include "compiler/values.h"
#include "engine/wave.h"

namespace wavetank::compiler {

// Writes an engine::CompiledEntry, and returns the empty function that it calls with the same arguments. That
// one saves no registers, so it can pass on to the next wave with a jump.
llvm::Function& emitEntry(const Plan& plan, llvm::Module& module);

// Ends the block. After an End or a Barrier, the next wave of the engine::Relay runs if it may.
void emitStop(Values& values, engine::Stop why);

}  // namespace wavetank::compiler
