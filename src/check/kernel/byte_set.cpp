#include "check/kernel/byte_set.h"

#include <bit>

#include "check/bit_runs.h"
#include "check/kernel/for_each_cpu.h"
#include "support/error.h"

namespace wavetank::check {
namespace {

// Sets each lane's bits if they lie in one word of a page that is there. Lists the other lanes' addresses in
// `left`, and returns where that list ends.
FOR_EACH_CPU uint64_t* setEasyBits(const Spread& spread, uintptr_t base, ByteMap::Page* const* table,
                                   uint64_t* left) {
  const uint64_t bits = lowBits(spread.bytes);
  const uint64_t lastShift = 64 - spread.bytes;
  spread.forEachAddress([&](uint64_t address) __attribute__((always_inline)) {
    const uint64_t offset = address - base;
    ByteMap::Page* page = table[offset / ByteMap::kPageBytes];
    if (page == nullptr || offset % 64 > lastShift) [[unlikely]] {
      *left++ = address;
      return;
    }
    page->bits[offset % ByteMap::kPageBytes / 64] |= bits << offset % 64;
  });
  return left;
}

}  // namespace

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

// Every lane is active, and the stride divides 64. So each word has the same bits, but at the ends.
void ByteSet::addRepeating(const Spread& spread) {
  const uint64_t offset = spread.start - map_.base;
  const uint64_t eachStart = UINT64_MAX / lowBits(spread.addresses.stride);
  const uint64_t pattern = std::rotl(eachStart * lowBits(spread.bytes), static_cast<int>(offset % 64));
  everyWord(offset, spread.end - map_.base,
            [&](size_t word, uint64_t bits) { return setBits(word, bits & pattern), true; });
}

void ByteSet::addLaneByLane(const Spread& spread) {
  std::array<uint64_t, ir::kWaveSize> left;
  for (const uint64_t address :
       std::span(left.data(), setEasyBits(spread, map_.base, table_.get(), left.data())))
    setBits({address, address + spread.bytes});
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
  } else if (spread.addresses.elements == nullptr && spread.lanes == UINT64_MAX &&
             spread.addresses.stride >= spread.bytes && 64 % spread.addresses.stride == 0) {
    addRepeating(spread);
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
