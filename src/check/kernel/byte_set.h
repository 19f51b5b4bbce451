// The bytes of a block that one place in a kernel has touched.
#pragma once

#include <cstdlib>
#include <memory>
#include <vector>

#include "check/footprint.h"
#include "check/kernel/spread.h"

namespace wavetank::check {

// For one thread. Waves mostly carry on where the last one stopped, and then this is two comparisons.
class ByteSet {
 public:
  explicit ByteSet(const Block& block) : size_(block.size) { map_.base = block.base; }

  void add(const Spread& spread) {
    if (spread.isDense()) [[likely]]
      add(spread.start, spread.end);
    else
      addScattered(spread);
  }

  void add(uintptr_t start, uintptr_t end) {
    if (start <= run_.end && end >= run_.start) {
      run_ = {std::min(start, run_.start), std::max(end, run_.end)};
    } else {
      putAway();
      run_ = {start, end};
    }
  }

  void absorb(ByteSet& other);  // of the same block
  RangeList take();

 private:
  using Page = ByteMap::Page;
  static constexpr size_t kPageBytes = ByteMap::kPageBytes;

  void addScattered(const Spread& spread);
  void addLaneByLane(const Spread& spread);
  void addRepeating(const Spread& spread);
  void putAway();
  Page* addEmptyPage(size_t number);
  Page* addPage(std::unique_ptr<Page> page);
  void setBits(size_t word, uint64_t bits);
  void setBits(Range range);

  size_t size_;
  Range run_;
  ByteMap map_;  // its ranges are the first few, and the long ones
  size_t tidyAt_ = 1024;
  std::unique_ptr<Page* [], decltype(&std::free)> table_ { nullptr, std::free };
};

}  // namespace wavetank::check
