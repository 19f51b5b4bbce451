#include "support/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace wavetank {

std::string demangle(const std::string& symbol) {
  // Without the prefix, a kernel called "f" would be read as the type float.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> readable(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : symbol;
}

}  // namespace wavetank
