#pragma once

#include <string>

namespace wavetank {

// A C++ symbol as it was written in the source; any other name unchanged.
std::string demangle(const std::string& symbol);

// "Queue::flush<int>" for the demangled "void Queue::flush<int>(bool) const".
std::string withoutSignature(const std::string& function);

}  // namespace wavetank
