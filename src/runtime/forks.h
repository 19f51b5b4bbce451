// A forked child has a copy of the runtime, with its locks and queues in any state, but none of its threads.
#pragma once

#include <string_view>

#include "runtime/export.h"

namespace wavetank::runtime {

// Comes before the first allocation and the first thread. Children forked until then may use the GPUs.
void noteGpuUse();

// True in a child that was forked later. It must not touch the runtime.
WAVETANK_EXPORT bool hasLostGpus();

// For a call in such a child. One that only gives something up, as destructors do at its exit, has nothing
// to do there, and succeeds. Any other must fail, and the first says why.
WAVETANK_EXPORT bool succeedsWithoutGpus(std::string_view call);

}  // namespace wavetank::runtime
