// `inspect --emit ptx`
#pragma once

#include <string_view>

#include "cli/survey.h"

namespace wavetank::cli {

// One module, with an entry for each kernel that matches `filter` and that serves any launch of it.
void printPtx(const Target& target, std::string_view filter);

}  // namespace wavetank::cli
