// The bytes of a block that one place in a kernel has touched.
#pragma once

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "check/footprint.h"
#include "check/kernel/spread.h"

namespace wavetank::check {

// For one thread. Waves mostly carry on where the last one stopped, and then this is two comparisons.
class ByteSet {
 public:
  explicit ByteSet(const Block& block) : base_(block.base), size_(block.size) {}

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

  void absorb(ByteSet& other);      // of the same block
  std::vector<Range> takeRanges();  // ascending, and apart

 private:
  static constexpr size_t kPageBytes = 4096;
  struct Page {
    std::array<uint64_t, kPageBytes / 64> bits{};
    size_t number = 0;
  };

  void addScattered(const Spread& spread);
  void putAway();
  Page* addPage(size_t number);
  void setBits(size_t word, uint64_t bits);
  void setBits(Range range);

  uintptr_t base_;
  size_t size_;
  Range run_;
  std::vector<Range> ranges_;  // the first few, and the long ones
  size_t tidyAt_ = 1024;
  std::vector<std::unique_ptr<Page>> pages_;
  std::unique_ptr<Page* [], decltype(&std::free)> table_ { nullptr, std::free };
};

}  // namespace wavetank::check
