// Makes a program tell its monitor what it does. This is an IR-to-IR pass, so every engine gets the checks.
#pragma once

#include <memory>

#include "ir/program.h"

namespace wavetank::check {

// Its launches need a LaunchMonitor as their observer.
std::unique_ptr<ir::Program> instrumented(std::unique_ptr<ir::Program> program);

}  // namespace wavetank::check
