// Runs a kernel as a GPU's command processor would start it.
#pragma once

#include <cstdint>

#include "runtime/command.h"

namespace wavetank::runtime {

class Device;

// Returns when the kernel is over. A fault stops the program.
void dispatch(const LaunchCommand& command, Device& device, uint64_t dispatchId);

}  // namespace wavetank::runtime
