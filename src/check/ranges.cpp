#include "check/ranges.h"

namespace wavetank::check {

Ranges united(Ranges ranges, size_t gap) {
  if (!std::ranges::is_sorted(ranges, {}, &Range::start)) std::ranges::sort(ranges, {}, &Range::start);
  size_t kept = 0;
  for (const Range range : ranges) {
    if (kept != 0 && range.start <= ranges[kept - 1].end + gap) {
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
  return ranges;
}

Ranges without(const Ranges& ranges, const Ranges& removed) {
  Ranges left;
  for (Range range : ranges) {
    for (auto hole = firstEndingAbove(removed, range.start); hole != removed.end() && hole->start < range.end;
         ++hole) {
      if (hole->start > range.start) left.push_back({range.start, hole->start});
      range.start = hole->end;
    }
    if (range.start < range.end) left.push_back(range);
  }
  return left;
}

}  // namespace wavetank::check
