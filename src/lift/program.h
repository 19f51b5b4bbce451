// A kernel's functions, and the registers that each starts with.
#pragma once

#include <memory>
#include <string_view>

#include "ir/program.h"
#include "lift/routine.h"

namespace wavetank::lift {

std::unique_ptr<ir::Program> makeProgram(Code code, const isa::Kernel& kernel);

// What the descriptor asks for that cannot be done; empty if nothing.
std::string_view unsupportedSetting(const isa::KernelDescriptor& descriptor);

// A GPU that preloads arguments skips the code that is there for those that cannot.
uint64_t firstInstruction(const isa::Kernel& kernel);

}  // namespace wavetank::lift
