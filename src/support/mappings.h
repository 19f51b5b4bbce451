// The kernel's list of what is mapped in this process.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace wavetank {

struct Mapping {
  uintptr_t start = 0;
  uintptr_t end = 0;
  bool isReadable = false;
  bool isWritable = false;
  bool hasInode = false;
  std::string_view path;  // empty unless it is of a file
};

// Takes a line of /proc/self/maps.
std::optional<Mapping> parseMapping(std::string_view line);

// Calls `visit` for each in ascending order, while that returns true. False if the list cannot be read.
bool visitMappings(const std::function<bool(const Mapping&)>& visit);

}  // namespace wavetank
