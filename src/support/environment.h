// The process's environment variables.
#pragma once

#include <cstdlib>
#include <string_view>

namespace wavetank {

// Empty if it is unset.
inline std::string_view environmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace wavetank
