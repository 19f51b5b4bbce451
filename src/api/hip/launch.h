// Checks a launch without queueing it.
#pragma once

#include "api/hip/abi.h"
#include "runtime/command.h"

namespace wavetank::hip {

// Fails the call if the parameters are wrong. `func` is a registered kernel or a module's function.
runtime::LaunchCommand launchCommand(const hipKernelNodeParams& params);

}  // namespace wavetank::hip
