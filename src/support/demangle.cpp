#include "support/demangle.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace wavetank {

std::string demangle(const std::string& symbol) {
  // Without the prefix, a kernel called "f" would be read as the type float.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> readable(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : symbol;
}

std::string withoutSignature(const std::string& function) {
  size_t end = function.rfind(')');
  const size_t stop = function.find(" [clone");
  if (end == std::string::npos) return function;
  const std::string_view tail = std::string_view(function).substr(0, stop).substr(std::min(end, stop));
  if (tail.find_first_of(":>}") != std::string_view::npos || function.ends_with("operator()"))
    return function;
  for (int depth = 1; depth > 0;) {
    if (end-- == 0) return function;
    depth += (function[end] == ')') - (function[end] == '(');
  }

  // Only a template's name has a return type before it, which ends at the last space outside brackets.
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < end; ++i) {
    const std::string_view rest = std::string_view(function).substr(i);
    if (depth == 0 && rest.starts_with("operator")) break;
    depth += (rest[0] == '<' || rest[0] == '(' || rest[0] == '{');
    depth -= (rest[0] == '>' || rest[0] == ')' || rest[0] == '}');
    if (depth == 0 && rest[0] == ' ' && !rest.starts_with(" const::")) start = i + 1;
  }
  return function.substr(start, end - start);
}

}  // namespace wavetank
