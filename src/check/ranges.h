// Sets of bytes, as ranges that are ascending and apart.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace wavetank::check {

struct Range {
  uintptr_t start = 0;
  uintptr_t end = 0;

  bool operator==(const Range&) const = default;
};

using Ranges = std::vector<Range>;

constexpr size_t kHostPage = 4096;

inline Range pagesOf(Range range) {
  return {range.start / kHostPage * kHostPage, (range.end + kHostPage - 1) / kHostPage * kHostPage};
}

// The first that ends above the address.
inline Ranges::const_iterator firstEndingAbove(const Ranges& ranges, uintptr_t address) {
  return std::ranges::upper_bound(ranges, address, {}, &Range::end);
}

inline bool overlaps(const Ranges& ranges, Range range) {
  const auto first = firstEndingAbove(ranges, range.start);
  return first != ranges.end() && first->start < range.end;
}

// Makes a set of any ranges, and closes the gaps of up to `gap` bytes in it.
Ranges united(Ranges ranges, size_t gap = 0);
Ranges without(const Ranges& ranges, const Ranges& removed);

}  // namespace wavetank::check
