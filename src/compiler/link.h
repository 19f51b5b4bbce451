// Links one object file into an image that runs wherever it is copied, so that programs need no LLVM.
#pragma once

#include <string>
#include <string_view>

namespace wavetank::compiler {

// The code comes first, then its constants. Throws Error if the object needs a symbol from outside.
std::string link(std::string_view objectFile);

}  // namespace wavetank::compiler
