// Under LD_AUDIT, glibc sizes the static thread-local storage before it has seen the program's libraries,
// so those that need much of it (ThreadSanitizer, LeakSanitizer, jemalloc) would fail to load. Reserving
// plenty for every program is no cure, since it comes out of each thread's stack.
#pragma once

#include <link.h>

namespace wavetank::redirect {

// Call for each library loaded at start-up. When they outgrow the reserve, this executes the program
// afresh with a larger one. None of the program's code has run by then, so nothing happens twice.
void reserveStaticTls(const link_map& library, char** arguments, char** environment);

}  // namespace wavetank::redirect
