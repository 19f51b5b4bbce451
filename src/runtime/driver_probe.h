// rocminfo looks for AMD's kernel driver before it calls HSA at all.
#pragma once

#include "runtime/export.h"

namespace wavetank::runtime {

// From now on, the program's looks for it get the answers of a machine that has one.
WAVETANK_EXPORT void answerDriverProbes();

}  // namespace wavetank::runtime
