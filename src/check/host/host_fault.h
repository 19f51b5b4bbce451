// Steps over the host's access to a page that HostWatch has closed.
#pragma once

#include <csignal>

namespace wavetank::check {

// For a handler of SIGSEGV. True if the fault was of our making, and the handler should return.
// `isHost` is false inside a kernel, whose access is no race with itself.
bool handleHostFault(const siginfo_t& info, ucontext_t& context, bool isHost);

}  // namespace wavetank::check
