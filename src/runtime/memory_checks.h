// Connects the checks of host memory, pools and leaks to the runtime. Only for `check`.
#pragma once

namespace wavetank::runtime {

class Memory;

void startMemoryChecks(const Memory& memory);

// At exit, after the program's static destructors and its last commands.
void finishMemoryChecks(const Memory& memory);

}  // namespace wavetank::runtime
