// Which findings a run reports, and which of those fail it.
#pragma once

#include <bitset>

#include "report/kind.h"
#include "support/options.h"

namespace wavetank::report {

using KindSet = std::bitset<kKindCount>;

// Those that the engine cannot look for at all.
KindSet unseenKinds(EngineChoice engine);

// Throws Error for a bad --checks.
KindSet wantedKinds(const Options& options);

inline bool failsRun(Severity severity, const Options& options) {
  return severity >= (options.failOnWarning ? Severity::Warning : Severity::Error);
}

}  // namespace wavetank::report
