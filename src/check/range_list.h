// Ranges that are ascending and apart. A kernel may leave millions that nothing ever asks for, so those stay
// in their map until then.
#pragma once

#include <mutex>

#include "check/byte_map.h"

namespace wavetank::check {

// Copies share the map, and may be read from many threads.
class RangeList {
 public:
  RangeList() = default;
  RangeList(std::initializer_list<Range> ranges) : own_(ranges) {}
  explicit RangeList(std::vector<Range> ranges) : own_(std::move(ranges)) {}
  explicit RangeList(ByteMap map);

  // At or above its end. Not for one that was made from a map.
  void append(Range range);

  // These two are quick.
  bool empty() const { return mapped_ == nullptr && own_.empty(); }
  size_t cost() const;  // in memory, as so many ranges

  const std::vector<Range>& list() const { return mapped_ == nullptr ? own_ : listMap(); }
  const ByteMap* map() const { return mapped_ == nullptr ? nullptr : &mapped_->map; }

 private:
  struct Mapped {
    ByteMap map;
    std::once_flag once;
    std::vector<Range> listed;
  };

  const std::vector<Range>& listMap() const;

  std::vector<Range> own_;
  std::shared_ptr<Mapped> mapped_;
};

}  // namespace wavetank::check
