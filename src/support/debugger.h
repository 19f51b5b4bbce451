#pragma once

namespace wavetank {

// Whether a debugger is attached to this process. Tracers of calls, such as strace, do not count.
bool underDebugger();

}  // namespace wavetank
