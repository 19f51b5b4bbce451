// The kernels and variables that programs and libraries register as they load. Registering only notes
// addresses: a fat binary is first read when something in it is used.
#pragma once

#include <cstdint>
#include <memory>

#include "runtime/kernel.h"
#include "runtime/memory.h"

namespace wavetank::hip {

// By the host's stand-in for it. These fail the call if it is unknown. They end the run if its fat binary
// cannot be used, since programs rarely check a launch.
std::shared_ptr<runtime::Kernel> registeredKernel(const void* hostFunction);
runtime::AllocationRef registeredVariable(const void* hostVariable, uint32_t device);

}  // namespace wavetank::hip
