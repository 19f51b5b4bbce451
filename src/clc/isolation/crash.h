// Tells a compiler that broke from one that rejected its input, and one crash from another.
#pragma once

#include <optional>
#include <string>

#include "clc/isolation/process.h"

namespace wavetank::clc {

struct Crash {
  std::string step{};   // "front end"
  std::string how{};    // "crashed (SIGSEGV)", "hung for 120 seconds"
  std::string cause{};  // the compiler's message, the pass and the function, as far as it told them
  // Equal for the same bug on different input, so it holds no address, line or name from the source.
  std::string signature{};
  std::string output{};
  bool overLimit = false;  // of time or memory
};

// Nothing if the step succeeded or ended with ordinary errors.
std::optional<Crash> diagnose(const std::string& step, const Outcome& outcome, const Limits& limits);

}  // namespace wavetank::clc
