// An optimised function as bytes, for another process of the same build. Equal functions give equal bytes.
#pragma once

#include <string>
#include <string_view>

#include "ir/ir.h"

namespace wavetank::ir {

// Leaves out the traps' messages; their numbers remain.
std::string serialize(const Function& function);

// Throws Error if the bytes end early.
Function deserialize(std::string_view bytes);

}  // namespace wavetank::ir
