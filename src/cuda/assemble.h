// The driver's own compiler.
#pragma once

#include <string>

#include "cuda/driver.h"

namespace wavetank::cuda {

struct Assembled {
  Result result = Result::Success;
  const char* failedCall = "";
  std::string cubin;
  std::string errors;  // the compiler's log
};

// For the card of this thread's context.
Assembled assemble(const Driver& driver, std::string ptx);

}  // namespace wavetank::cuda
