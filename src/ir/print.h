// The IR as text, for `wavetank inspect --emit ir` and for tests.
#pragma once

#include <string>

#include "ir/ir.h"

namespace wavetank::ir {

// The function must have been optimised.
std::string print(const Function& function);

}  // namespace wavetank::ir
