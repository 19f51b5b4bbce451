// Points other libraries' calls of a function at a replacement, by changing their tables of imports. Unlike
// preloading, it costs `run` nothing, and leaves sanitizers first in the search order.
#pragma once

#include <span>
#include <string_view>

namespace wavetank::check {

struct Replacement {
  std::string_view name;
  void* function = nullptr;
};

// Covers every loaded object but the one that holds this code, whose calls still reach the originals. It is
// quick if nothing has been loaded since the last call, which must have had the same replacements.
void replaceImports(std::span<const Replacement> replacements);

}  // namespace wavetank::check
