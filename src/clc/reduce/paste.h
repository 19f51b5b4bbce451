// Puts a bundle's included files into its source without the preprocessor, which may be what crashes.
#pragma once

#include "clc/reduce/trial.h"

namespace wavetank::clc {

// Each file is pasted once, whatever the conditions around it, so the result may not mean the same.
std::string pasteIncludes(const Trial& trial);

}  // namespace wavetank::clc
