// The backend of the `nvidia` engine.
#pragma once

#include <memory>

#include "runtime/backend.h"
#include "support/options.h"

namespace wavetank::runtime {

// Throws Error if there is no driver or no card that can serve.
std::unique_ptr<Backend> makeCardBackend(const Options& options);

}  // namespace wavetank::runtime
