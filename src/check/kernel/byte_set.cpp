#include "check/kernel/byte_set.h"

#include <bit>
#include <utility>

#include "check/bit_runs.h"
#include "support/error.h"

namespace wavetank::check {

namespace {

// Sorts them, and joins those that touch.
void tidy(std::vector<Range>& ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &Range::start)) std::ranges::sort(ranges, {}, &Range::start);
  size_t kept = 0;
  for (const Range range : ranges) {
    if (kept > 0 && range.start <= ranges[kept - 1].end)
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    else
      ranges[kept++] = range;
  }
  ranges.resize(kept);
}

}  // namespace

ByteSet::Page* ByteSet::addPage(size_t number) {
  // calloc, since a large table then costs nothing until it is touched.
  if (table_ == nullptr)
    table_.reset(static_cast<Page**>(std::calloc(size_ / kPageBytes + 1, sizeof(void*))));
  if (table_ == nullptr) fatal("out of memory for a kernel's footprint");
  return table_[number] = pages_.emplace_back(std::make_unique<Page>(Page{.number = number})).get();
}

[[gnu::always_inline]] inline void ByteSet::setBits(size_t word, uint64_t bits) {
  const size_t number = word * 64 / kPageBytes;
  Page* page = table_ != nullptr ? table_[number] : nullptr;
  if (page == nullptr) [[unlikely]]
    page = addPage(number);
  page->bits[word % page->bits.size()] |= bits;
}

[[gnu::always_inline]] inline void ByteSet::setBits(Range range) {
  everyWord(range.start - base_, range.end - base_,
            [&](size_t word, uint64_t bits) { return setBits(word, bits), true; });
}

void ByteSet::putAway() {
  constexpr size_t kFew = 16;
  if (run_.start == run_.end) return;
  if (run_.end - run_.start >= kPageBytes || ranges_.size() < kFew) {
    ranges_.push_back(run_);
    if (ranges_.size() < tidyAt_) return;
    tidy(ranges_);
    tidyAt_ = std::max(tidyAt_, ranges_.size() * 2);
    return;
  }
  setBits(run_);
}

void ByteSet::addScattered(const Spread& spread) {
  if (table_ == nullptr) {
    spread.everyRun([&](uint64_t start, uint64_t end) { return add(start, end), true; });
  } else if (spread.hasHoles()) {
    spread.forEachLine([&](uint64_t address, uint64_t bits) {
      const size_t shift = (address - base_) % 64;
      setBits((address - base_) / 64, bits << shift);
      if (shift != 0 && bits >> (64 - shift) != 0) setBits((address - base_) / 64 + 1, bits >> (64 - shift));
    });
  } else {
    spread.everyRun([&](uint64_t start, uint64_t end) { return setBits({start, end}), true; });
  }
}

void ByteSet::absorb(ByteSet& other) {
  other.putAway();
  ranges_.insert(ranges_.end(), other.ranges_.begin(), other.ranges_.end());
  for (const std::unique_ptr<Page>& page : other.pages_) {
    Page* own = table_ != nullptr ? table_[page->number] : nullptr;
    if (own == nullptr) own = addPage(page->number);
    for (size_t i = 0; i < own->bits.size(); i++) own->bits[i] |= page->bits[i];
  }
}

std::vector<Range> ByteSet::takeRanges() {
  putAway();
  tidy(ranges_);
  if (pages_.empty()) return std::move(ranges_);
  for (const Range range : ranges_) setBits(range);
  std::ranges::sort(pages_, {}, &Page::number);
  // There may be millions, so count them first.
  size_t count = pages_.size();
  for (const std::unique_ptr<Page>& page : pages_) {
    for (uint64_t below = 0; const uint64_t bits : page->bits) {
      const uint64_t starts = bits & ~(bits << 1U | std::exchange(below, bits >> 63U));
      if (starts != 0) count += std::popcount(starts);
    }
  }
  std::vector<Range> ranges;
  ranges.reserve(count);
  for (const std::unique_ptr<Page>& page : pages_) {
    uintptr_t address = base_ + page->number * kPageBytes;
    for (uint64_t bits : page->bits) {
      while (bits != 0) {
        const size_t start = std::countr_zero(bits);
        const size_t end = start + std::countr_one(bits >> start);
        if (!ranges.empty() && ranges.back().end == address + start)
          ranges.back().end = address + end;
        else
          ranges.push_back({address + start, address + end});
        bits &= ~lowBits(end);
      }
      address += 64;
    }
  }
  return ranges;
}

}  // namespace wavetank::check
