// Modules that the program loads itself.
#pragma once

#include <memory>

#include "api/hip/abi.h"
#include "runtime/kernel.h"
#include "runtime/memory.h"

namespace wavetank::hip {

// Fails the call if the handle is null or its module has been unloaded.
std::shared_ptr<runtime::Kernel> kernelFor(hipFunction_t function);

// For a function of a module or library, or else the host's stand-in for a kernel.
std::shared_ptr<runtime::Kernel> anyKernel(const void* function);

// On the current device. Fails the call if the module has none of that name.
runtime::AllocationRef variableOf(hipModule_t module, const char* name);

}  // namespace wavetank::hip
