// The one kind of finding that a plain run has: a call or an instruction that wavetank lacks.
#pragma once

#include <string_view>

#include "runtime/export.h"

namespace wavetank::runtime {

// The exit status of a run that had a finding of severity "error".
constexpr int kExitErrorFinding = 66;

// Prints it, once for each message. The program goes on, but will end with kExitErrorFinding.
WAVETANK_EXPORT void reportUnsupported(std::string_view message);

// For when the program cannot go on.
[[noreturn]] void stopUnsupported(std::string_view message);

// The last thing done at exit. Returns only if there was no finding.
void applyExitStatus();

}  // namespace wavetank::runtime
