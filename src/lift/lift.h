// Machine code to IR. The meaning of each AMD instruction is written once, in this layer.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"
#include "isa/code_object.h"

namespace wavetank::lift {

// The GPUs whose code can run, the preferred one first.
std::vector<std::string_view> supportedGpus();

// Lifts nothing until asked. The code object must outlive the program.
std::unique_ptr<ir::Program> makeProgram(const isa::CodeObject& object, const isa::Kernel& kernel);

// For each of the object's kernels, in order: the mnemonics and undecodable words that cannot run, in it
// or in any function that it may call. Sorted, without repeats.
std::vector<std::vector<std::string>> findUnsupported(const isa::CodeObject& object);

}  // namespace wavetank::lift
