// A run-time compilation that crashed, hung or ran out of memory: what a `compiler-crash` finding says.
#pragma once

#include <filesystem>
#include <string>

namespace wavetank::clc {

struct Incident {
  std::string message;           // in a sentence without a full stop
  std::string compiler;          // its real path and version
  std::string cause;             // what the compiler said it was doing, if anything
  std::filesystem::path bundle;  // empty if none could be saved
};

}  // namespace wavetank::clc
