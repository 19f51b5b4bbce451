// For each byte that one place in a program has touched, the last tick at which it did.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "check/footprint.h"

namespace wavetank::check {

struct Overlap {
  uint64_t bytes = 0;
  Range first;        // the first run of them
  uint64_t tick = 0;  // the latest

  explicit operator bool() const { return bytes != 0; }
};

class ByteTicks {
 public:
  // Past this many runs of bytes, beyond those of a single command, the older ticks are forgotten.
  static constexpr size_t kMaxRuns = 16384;

  // Ticks never fall.
  void add(const RangeList& ranges, uint64_t tick);
  // The bytes of the ranges that were touched later than that tick.
  Overlap after(uint64_t tick, std::span<const Range> ranges) const;
  // Whether `after` may have missed some.
  bool mayHaveForgotten(uint64_t tick, std::span<const Range> ranges) const;

  void dropUpTo(uint64_t tick);
  size_t runs() const { return runs_.size() + waiting_.cost(); }

 private:
  struct Run {
    uintptr_t start = 0;
    uintptr_t end = 0;
    uint64_t tick = 0;
  };

  void mergeWaiting() const;
  void merge(std::span<const Range> ranges, uint64_t tick) const;
  void forgetOlderHalf() const;

  // A map is not listed until someone asks, and the next launch mostly brings the same one again.
  mutable RangeList waiting_;
  uint64_t waitingTick_ = 0;
  mutable std::vector<Run> runs_;  // ascending, and not overlapping
  mutable size_t mostAtOnce_ = 0;
  mutable Run forgotten_{UINTPTR_MAX, 0, 0};  // their hull, and their latest tick
};

}  // namespace wavetank::check
