#include "check/kernel/byte_set.h"

#include <bit>

#include "check/bit_runs.h"
#include "support/error.h"

namespace wavetank::check {

ByteSet::Page* ByteSet::addPage(std::unique_ptr<Page> page) {
  // calloc, since a large table then costs nothing until it is touched.
  if (table_ == nullptr)
    table_.reset(static_cast<Page**>(std::calloc(size_ / kPageBytes + 1, sizeof(void*))));
  if (table_ == nullptr) fatal("out of memory for a kernel's footprint");
  table_[page->number] = page.get();
  return map_.pages.emplace_back(std::move(page)).get();
}

[[gnu::noinline]] ByteSet::Page* ByteSet::addEmptyPage(size_t number) {
  return addPage(std::make_unique<Page>(Page{.number = number}));
}

[[gnu::always_inline]] inline void ByteSet::setBits(size_t word, uint64_t bits) {
  const size_t number = word * 64 / kPageBytes;
  Page* page = table_ != nullptr ? table_[number] : nullptr;
  if (page == nullptr) [[unlikely]]
    page = addEmptyPage(number);
  page->bits[word % page->bits.size()] |= bits;
}

[[gnu::always_inline]] inline void ByteSet::setBits(Range range) {
  everyWord(range.start - map_.base, range.end - map_.base,
            [&](size_t word, uint64_t bits)
                __attribute__((always_inline)) { return setBits(word, bits), true; });
}

[[gnu::noinline]] void ByteSet::addRun(Range range) { setBits(range); }

void ByteSet::putAway() {
  constexpr size_t kFew = 16;
  if (run_.start == run_.end) return;
  if (run_.end - run_.start >= kPageBytes || map_.ranges.size() < kFew) {
    map_.ranges.push_back(run_);
    if (map_.ranges.size() < tidyAt_) return;
    map_.tidyRanges();
    tidyAt_ = std::max(tidyAt_, map_.ranges.size() * 2);
    return;
  }
  setBits(run_);
}

// Lanes that rise evenly: the bits of each word are gathered first.
void ByteSet::addStrided(const Spread& spread) {
  const uint64_t bits = lowBits(spread.bytes);
  const uint64_t stride = spread.addresses.stride;
  const uint64_t first = spread.addresses.first - map_.base;
  size_t word = (spread.start - map_.base) / 64;
  uint64_t gathered = 0;
  forEachLane(spread.lanes, [&](uint32_t lane) {
    const uint64_t offset = first + stride * lane;
    if (offset / 64 != word) setBits(std::exchange(word, offset / 64), std::exchange(gathered, 0));
    gathered |= bits << offset % 64;
    if (offset % 64 + spread.bytes > 64) setBits(word + 1, bits >> (64 - offset % 64));
  });
  setBits(word, gathered);
}

void ByteSet::addLaneByLane(const Spread& spread) {
  const uint64_t bytes = spread.bytes;
  const uint64_t bits = lowBits(bytes);
  const uintptr_t base = map_.base;
  Page* const* table = table_.get();
  spread.forEachAddress([&](uint64_t address) {
    const uint64_t offset = address - base;
    Page* page = table[offset / kPageBytes];
    if (page == nullptr || offset % 64 + bytes > 64) [[unlikely]]
      return addRun({address, address + bytes});
    // Gathers mostly come back to the same bytes, and a store would hold up the loads after it.
    uint64_t& word = page->bits[offset % kPageBytes / 64];
    if ((~word & bits << offset % 64) != 0) word |= bits << offset % 64;
  });
}

void ByteSet::addScattered(const Spread& spread) {
  if (spread.start >= run_.start && spread.end <= run_.end) return;
  if (table_ == nullptr) {
    spread.everyRun([&](uint64_t start, uint64_t end) { return add(start, end), true; });
  } else if (spread.hasHoles()) {
    spread.forEachLine([&](uint64_t address, uint64_t bits) {
      const size_t shift = (address - map_.base) % 64;
      setBits((address - map_.base) / 64, bits << shift);
      if (shift != 0 && bits >> (64 - shift) != 0)
        setBits((address - map_.base) / 64 + 1, bits >> (64 - shift));
    });
  } else if (!spread.hasManyRuns()) {
    spread.everyRun([&](uint64_t start, uint64_t end) { return setBits({start, end}), true; });
  } else if (spread.addresses.elements == nullptr && spread.addresses.stride > 0) {
    addStrided(spread);
  } else {
    addLaneByLane(spread);
  }
}

void ByteSet::absorb(ByteSet& other) {
  other.putAway();
  map_.ranges.insert(map_.ranges.end(), other.map_.ranges.begin(), other.map_.ranges.end());
  for (std::unique_ptr<Page>& page : other.map_.pages) {
    Page* own = table_ != nullptr ? table_[page->number] : nullptr;
    if (own == nullptr) {
      addPage(std::move(page));
      continue;
    }
    for (size_t i = 0; i < own->bits.size(); i++) own->bits[i] |= page->bits[i];
  }
}

RangeList ByteSet::take() {
  putAway();
  return RangeList(std::move(map_));
}

}  // namespace wavetank::check
