// The kinds of finding.
#pragma once

#include <cstdint>

namespace wavetank::report {

enum class Kind : uint8_t {
  OutOfBounds,
  UseAfterFree,
  InvalidFree,
  InvalidPointer,
  UninitializedRead,
  StreamRace,
  HostRace,
  LdsRace,
  GlobalRace,
  BarrierDivergence,
  Deadlock,
  Unsupported,
  InvalidCall,
  ZeroSizeAllocation,
  Leak,
  ImplicitSync,
};

}  // namespace wavetank::report
