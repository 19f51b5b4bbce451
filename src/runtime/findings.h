// The one kind of finding that a plain run has too: a call or an instruction that wavetank lacks.
#pragma once

#include <string_view>
#include <vector>

#include "report/sink.h"
#include "runtime/export.h"

namespace wavetank::runtime {

// For the API call that is running. The program goes on, but the run has failed.
WAVETANK_EXPORT void reportUnsupported(std::string_view message);

// For when the program cannot go on.
[[noreturn]] void stopUnsupported(std::string_view message, const std::vector<report::Place>& places = {});

// The last thing done at exit. Returns only if no finding has failed this process.
void applyExitStatus();

}  // namespace wavetank::runtime
