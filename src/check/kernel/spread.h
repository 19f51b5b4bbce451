// Where the lanes of one access fall, found for the whole wave at once.
#pragma once

#include <bit>

#include "ir/observer.h"

namespace wavetank::check {

template <class Visit>
[[gnu::always_inline]] inline void forEachLane(uint64_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<uint32_t>(std::countr_zero(lanes)));
}

// A run is a sequence of neighbouring lanes whose bytes leave no gap.
struct Spread {
  // `storage` takes the addresses if they are not regular. Offsets wrap as the addresses' type does.
  Spread(const ir::Lanes& given, int32_t offset, uint32_t bytes, uint64_t lanes, uint64_t* storage);

  // The same access, in some of its lanes.
  Spread only(uint64_t some) const { return only(some, bytes); }
  Spread only(uint64_t some, uint32_t firstBytes) const;
  // The same, with addresses counted from `origin`.
  Spread within(uint64_t origin, uint64_t some, uint64_t* storage) const;

  uint64_t at(uint32_t lane) const {
    return addresses.elements != nullptr ? static_cast<const uint64_t*>(addresses.elements)[lane]
                                         : addresses.first + addresses.stride * uint64_t{lane};
  }
  bool isDense() const { return (runStarts & (runStarts - 1)) == 0; }
  bool isUniform() const { return end - start == bytes; }

  // Calls `visit(start, end)`, while that returns true.
  template <class Visit>
  [[gnu::always_inline]] bool everyRun(Visit visit) const {
    if (isDense()) return visit(start, end);
    uint64_t ends = lanes & ((runStarts | ~lanes) >> 1U | uint64_t{1} << 63U);
    for (uint64_t starts = runStarts; starts != 0; starts &= starts - 1, ends &= ends - 1) {
      if (!visit(at(std::countr_zero(starts)), at(std::countr_zero(ends)) + bytes)) return false;
    }
    return true;
  }

  ir::Lanes addresses;  // 64 bits wide, with the offset
  uint32_t bytes;
  uint64_t lanes;      // never 0
  uint64_t start = 0;  // of all their bytes
  uint64_t end = 0;    // not above `start` only if they wrap round
  uint64_t runStarts = 0;

 private:
  void measure();
};

// The lanes, of those given, in which some byte of the tag matters.
uint64_t lanesThatMatter(const ir::Lanes& tags, uint64_t lanes);

}  // namespace wavetank::check
