// Modules that the program loads itself.
#pragma once

#include <memory>

#include "api/hip/abi.h"
#include "runtime/kernel.h"

namespace wavetank::hip {

// Fails the call if the handle is null or its module has been unloaded.
std::shared_ptr<runtime::Kernel> kernelFor(hipFunction_t function);

}  // namespace wavetank::hip
