// Runs a kernel as a GPU's command processor would start it.
#pragma once

#include <cstdint>

#include "check/footprint.h"
#include "runtime/command.h"

namespace wavetank::runtime {

class Device;

// Returns when the kernel is over; under `check`, with what it touched. A fault stops the program.
check::Footprint dispatch(const LaunchCommand& command, Device& device, uint64_t dispatchId,
                          report::TraceRef launchedAt);

}  // namespace wavetank::runtime
