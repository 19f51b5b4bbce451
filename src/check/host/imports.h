// Points other libraries' calls of a function at a replacement, by changing their tables of imports. Unlike
// preloading, it costs `run` nothing, and leaves sanitizers first in the search order.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>

namespace wavetank::check {

struct Replacement {
  std::string_view name;
  void* function = nullptr;
};

class Imports {
 public:
  explicit Imports(std::span<const Replacement> replacements);

  // Covers every loaded object but the one that holds this code, whose calls still reach the originals. It is
  // quick if nothing has been loaded since the last call.
  void replace();

 private:
  std::unordered_map<std::string_view, void*> functions_;
  uint64_t loadsCovered_ = 0;  // guarded by the loader's lock
};

}  // namespace wavetank::check
