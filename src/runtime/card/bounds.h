// Under `check`: tells a kernel on a card which memory it may touch, and reports what it was refused.
#pragma once

#include <optional>

#include "check/kernel/events.h"
#include "ptx/launch_block.h"
#include "ptx/translate.h"
#include "runtime/memory.h"

namespace wavetank::runtime {

// For one launch at a time.
class Bounds {
 public:
  // Fills in the block's ranges and misses. `alsoAllowed` is the same every time.
  void begin(check::LaunchInfo launch, const ptx::Translation& translation, ptx::Range alsoAllowed,
             ptx::LaunchBlock& block);
  // Once the launch has ended or faulted. A second call does nothing.
  void finish();

 private:
  void uploadRanges(ptx::Range alsoAllowed);
  void report(const ptx::AccessSite& site, const ptx::Miss& miss) const;

  AllocationRef ranges_;
  uint32_t rangeCount_ = 0;
  std::optional<uint64_t> generation_;  // of the heap, when they were taken
  AllocationRef misses_;                // in host memory, which outlasts a fault

  check::LaunchInfo launch_;
  std::atomic<const ptx::Translation*> translation_ = nullptr;
};

}  // namespace wavetank::runtime
