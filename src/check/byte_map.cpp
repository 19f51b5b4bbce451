#include "check/byte_map.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "check/bit_runs.h"
#include "check/pool.h"

namespace wavetank::check {

void* ByteMap::Page::operator new(size_t /*bytes*/) { return poolOf<Page>().take(); }

void ByteMap::Page::operator delete(void* page) { poolOf<Page>().giveBack({&page, 1}); }

void ByteMap::tidyRanges() { ranges = united(std::move(ranges)); }

void ByteMap::tidy() {
  tidyRanges();
  if (!std::ranges::is_sorted(pages, {}, &Page::number)) std::ranges::sort(pages, {}, &Page::number);
}

std::vector<Range> ByteMap::list() const {
  // There may be millions, so count them first.
  size_t count = pages.size() + ranges.size();
  for (const std::unique_ptr<Page>& page : pages) {
    for (uint64_t below = 0; const uint64_t bits : page->bits) {
      const uint64_t starts = bits & ~(bits << 1U | std::exchange(below, bits >> 63U));
      if (starts != 0) count += std::popcount(starts);
    }
  }
  std::vector<Range> all;
  all.reserve(count);
  const auto append = [&](Range range) {
    if (!all.empty() && range.start <= all.back().end)
      all.back().end = std::max(all.back().end, range.end);
    else
      all.push_back(range);
  };
  auto next = ranges.begin();
  for (const std::unique_ptr<Page>& page : pages) {
    uintptr_t address = base + page->number * kPageBytes;
    for (uint64_t bits : page->bits) {
      while (bits != 0) {
        const size_t start = std::countr_zero(bits);
        const size_t end = start + std::countr_one(bits >> start);
        for (; next != ranges.end() && next->start <= address + start; ++next) append(*next);
        append({address + start, address + end});
        bits &= ~lowBits(end);
      }
      address += 64;
    }
  }
  std::for_each(next, ranges.end(), append);
  return all;
}

bool ByteMap::isSpelledAs(const ByteMap& other) const {
  return base == other.base && ranges == other.ranges &&
         std::ranges::equal(pages, other.pages, [](const auto& a, const auto& b) { return *a == *b; });
}

}  // namespace wavetank::check
