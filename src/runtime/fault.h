// Explains why a kernel stopped, and stops the program.
#pragma once

#include <string_view>

#include "engine/engine.h"
#include "report/trace.h"

namespace wavetank::runtime {

class Kernel;

// Aborts, as AMD's runtime does. An unsupported instruction ends the run as an error finding instead.
[[noreturn]] void stopAtFault(const engine::Fault& fault, const std::shared_ptr<const Kernel>& kernel,
                              const engine::Launch& launch, report::TraceRef launchedAt,
                              std::string_view hint = {});

}  // namespace wavetank::runtime
