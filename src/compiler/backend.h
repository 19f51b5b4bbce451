// A request to machine code, by way of LLVM.
#pragma once

#include "engine/jit/protocol.h"

namespace wavetank::compiler {

// Throws Error. If WAVETANK_DUMP names a folder, leaves the IR, the LLVM IR and the object file there.
engine::jit::MachineCode compile(const engine::jit::Request& request);

}  // namespace wavetank::compiler
