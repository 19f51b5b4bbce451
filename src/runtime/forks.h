// A forked child has a copy of the runtime, with its locks and queues in any state, but none of its threads.
#pragma once

#include <string_view>

#include "runtime/export.h"

namespace wavetank::runtime {

// Comes before the first allocation and the first thread. Children forked until then may use the GPUs.
void noteGpuUse();

// True in a child that was forked later. It must not touch the runtime.
WAVETANK_EXPORT bool hasLostGpus();

// For a call that fails there. Only the first is explained.
WAVETANK_EXPORT void explainLostGpus(std::string_view call);

}  // namespace wavetank::runtime
