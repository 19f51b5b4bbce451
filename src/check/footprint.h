// The bytes that a command really touched.
#pragma once

#include <vector>

#include "check/heap.h"
#include "check/range_list.h"

namespace wavetank::check {

// What one place in the code did to one block.
struct Touch {
  BlockRef block;
  report::TraceRef site = nullptr;  // in the kernel; null for a copy or fill
  bool writes = false;
  // An atomic, a coherent load, or a load that only polls or seeds an atomic. These never race each other.
  bool isSync = false;
  bool mayBeFlag = false;  // a plain store of up to 8 bytes, which is a flag to whoever polls it
  bool publishes = false;  // a store or atomic after a fence, or a value that a stream writes
  bool polls = false;      // a loop, or a stream, waits on it
  RangeList ranges;
  // A sync access that learns nothing: a store, an atomic whose result is unused, or one that only adds up.
  bool isBlind = false;
};

// It leaves out accesses that were refused, and Internal blocks.
using Footprint = std::vector<Touch>;

}  // namespace wavetank::check
