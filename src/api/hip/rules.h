// Behaviour that differs between HIP's ABIs under the same symbols. The libraries share all their object code
// but for rules.cpp, which picks the rules.
#pragma once

#include "api/hip/abi.h"

namespace wavetank::hip {

struct Rules {
  int abi;                   // the number in the library's name
  int version;               // what hipRuntimeGetVersion says
  bool successClearsError;   // whether a call that succeeds overwrites the last error
  hipError_t blockTooLarge;  // a block of more threads than the device allows
};

extern const Rules kRules;

// For a change that one place knows of.
inline bool since(int abi) { return kRules.abi >= abi; }

}  // namespace wavetank::hip
