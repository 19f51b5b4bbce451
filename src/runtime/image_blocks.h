// Divides a module's loaded image into the checker's blocks.
#pragma once

#include <cstdint>
#include <vector>

#include "check/heap.h"
#include "isa/code_object.h"

namespace wavetank::runtime {

// Each of the program's variables is a block of its own. Code, string constants and the compiler's tables
// are Internal. Padding after a variable, and whatever only a loader reads, is in no block.
std::vector<check::BlockInfo> blocksOfImage(const isa::CodeObject& object, isa::Bytes image, uintptr_t base);

}  // namespace wavetank::runtime
