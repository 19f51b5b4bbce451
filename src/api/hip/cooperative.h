// Launches whose groups all run at once, and may wait for each other.
#pragma once

#include "runtime/command.h"

namespace wavetank::hip {

// A card holds other numbers of groups than the GPU that is presented.
bool canCooperate();

// Gives the launch a barrier of its own. Fails the call if the GPU cannot hold all its groups.
void makeCooperative(runtime::LaunchCommand& launch);

}  // namespace wavetank::hip
