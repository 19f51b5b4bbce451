// Behaviour that differs between HIP's ABIs under the same symbols. Each library is built with its own.
#pragma once

#include "api/hip/abi.h"

namespace wavetank::hip {

struct Rules {
  int version;               // what hipRuntimeGetVersion says
  bool successClearsError;   // whether a call that succeeds overwrites the last error
  hipError_t blockTooLarge;  // a block of more threads than the device allows
  hipError_t emptyLaunch;    // a grid or block with a 0 in it
};

// HIP 5.2.3, as Debian 12 has it, but with the codes that the 5.x releases settled on.
constexpr Rules kRules{
    .version = 50221153,
    .successClearsError = true,
    .blockTooLarge = hipErrorInvalidValue,
    .emptyLaunch = hipErrorInvalidValue,
};

}  // namespace wavetank::hip
