#include "check/range_list.h"

namespace wavetank::check {

RangeList::RangeList(ByteMap map) {
  constexpr size_t kFewPages = 2;
  map.tidy();
  if (map.pages.size() <= kFewPages) {
    own_ = map.pages.empty() ? std::move(map.ranges) : map.list();
    return;
  }
  mapped_ = std::make_shared<Mapped>();
  mapped_->map = std::move(map);
}

void RangeList::append(Range range) {
  if (!own_.empty() && own_.back().end == range.start)
    own_.back().end = range.end;
  else
    own_.push_back(range);
}

size_t RangeList::cost() const {
  constexpr size_t kRangesEachPage = ByteMap::kPageBytes / 8 / sizeof(Range);
  if (mapped_ == nullptr) return own_.size();
  return mapped_->map.ranges.size() + mapped_->map.pages.size() * kRangesEachPage;
}

const std::vector<Range>& RangeList::listMap() const {
  std::call_once(mapped_->once, [this] { mapped_->listed = mapped_->map.list(); });
  return mapped_->listed;
}

}  // namespace wavetank::check
