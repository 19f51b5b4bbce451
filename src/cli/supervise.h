// Stays as the program's parent, so that the reports and the exit status are right however the program ends.
#pragma once

#include <functional>

#include "support/options.h"

namespace wavetank::cli {

// `start` becomes the program, or returns the status that says why it could not. Returns the exit status, or
// dies of the program's signal.
int supervise(const Options& options, const std::function<int()>& start);

}  // namespace wavetank::cli
