#pragma once

#include <string>

namespace wavetank {

// A C++ symbol as it was written in the source; any other name unchanged.
std::string demangle(const std::string& symbol);

}  // namespace wavetank
