// Allocations that gave the program no memory. The latest is the likely cause of a null pointer's use.
#pragma once

#include <string>
#include <string_view>

#include "report/trace.h"

namespace wavetank::check {

struct NullResult {
  report::TraceRef trace = nullptr;  // null if there was none
  std::string label{};
};

// `why` is as in "was asked for 0 bytes".
void noteNullResult(std::string_view call, std::string_view why);
NullResult latestNullResult();

constexpr bool isNearNull(uint64_t address) {
  constexpr uint64_t kNear = uint64_t{1} << 20U;
  return address < kNear || -address < kNear;
}

}  // namespace wavetank::check
