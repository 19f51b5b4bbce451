// Compilers turn some atomics into plain loads and stores. The source still tells them apart.
#pragma once

#include "report/trace.h"

namespace wavetank::report {

// Whether a kernel's instruction comes from a call of an atomic builtin. Slow at first for each, so ask only
// once it seems to race. Safe for many threads.
bool isAtomicInSource(TraceRef site);

}  // namespace wavetank::report
