#include "check/written_bytes.h"

#include <array>
#include <bit>
#include <cstdlib>
#include <new>

#include "check/bit_runs.h"

namespace wavetank::check {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kPageWords = kPageBytes / 64;
constexpr auto kRelaxed = std::memory_order_relaxed;

}  // namespace

struct WrittenBytes::Page {
  explicit Page(uint64_t bits) {
    for (auto& word : words) word.store(bits, kRelaxed);
  }
  std::array<std::atomic<uint64_t>, kPageWords> words;
};

// Shared by every page that is all written, and never changed.
WrittenBytes::Page* WrittenBytes::writtenPage() {
  static Page page(UINT64_MAX);
  return &page;
}

// calloc, since a large table then costs nothing until it is touched.
WrittenBytes::WrittenBytes(size_t size)
    : size_(size),
      pages_(static_cast<std::atomic<Page*>*>(std::calloc(size / kPageBytes + 2, sizeof *pages_))) {
  if (pages_ == nullptr) throw std::bad_alloc();
}

WrittenBytes::~WrittenBytes() { std::free(pages_); }

uint64_t WrittenBytes::word(size_t number) const {
  const Page* page = pages_[number / kPageWords].load(std::memory_order_acquire);
  return page != nullptr ? page->words[number % kPageWords].load(kRelaxed) : 0;
}

bool WrittenBytes::allWritten(size_t offset, size_t bytes) const {
  return isComplete() || everyWord(offset, offset + bytes,
                                   [&](size_t number, uint64_t bits) { return (bits & ~word(number)) == 0; });
}

uint64_t WrittenBytes::unwritten(size_t offset, size_t bytes) const {
  const size_t shift = offset % 64;
  const uint64_t written =
      word(offset / 64) >> shift | (shift != 0 ? word(offset / 64 + 1) << (64 - shift) : 0);
  return ~written & lowBits(bytes);
}

WrittenBytes::Page& WrittenBytes::ownPage(size_t number) {
  Page* page = pages_[number].load(std::memory_order_acquire);
  if (page != nullptr && page != writtenPage()) return *page;
  const std::lock_guard lock(mutex_);
  page = pages_[number].load(kRelaxed);
  if (page == nullptr || page == writtenPage()) {
    page = owned_.emplace_back(std::make_unique<Page>(page != nullptr ? UINT64_MAX : 0)).get();
    pages_[number].store(page, std::memory_order_release);
  }
  return *page;
}

void WrittenBytes::markInPage(size_t offset, size_t bytes, bool written) {
  std::atomic<Page*>& entry = pages_[offset / kPageBytes];
  Page* const wanted = written ? writtenPage() : nullptr;
  Page* opposite = written ? nullptr : writtenPage();
  if (entry.load(kRelaxed) == wanted) return;
  const bool isWhole = offset % kPageBytes == 0 && (bytes == kPageBytes || offset + bytes == size_);
  if (isWhole && entry.compare_exchange_strong(opposite, wanted)) return;
  Page& page = ownPage(offset / kPageBytes);
  everyWord(offset, offset + bytes, [&](size_t number, uint64_t bits) {
    std::atomic<uint64_t>& word = page.words[number % kPageWords];
    if (bits == UINT64_MAX)
      word.store(written ? bits : 0, kRelaxed);
    else if (!written)
      word.fetch_and(~bits, kRelaxed);
    else if ((bits & ~word.load(kRelaxed)) != 0)
      word.fetch_or(bits, kRelaxed);
    return true;
  });
}

void WrittenBytes::mark(size_t offset, size_t bytes, bool written) {
  if (written && isComplete()) return;
  if (!written && bytes != 0) complete_ = false;
  for (size_t at = offset; at < offset + bytes;) {
    const size_t count = std::min(kPageBytes - at % kPageBytes, offset + bytes - at);
    markInPage(at, count, written);
    at += count;
  }
  if (written && bytes == size_) complete_ = true;
}

void WrittenBytes::copyFrom(size_t offset, const WrittenBytes& source, size_t sourceOffset, size_t bytes) {
  // The gaps are found first, as the two ranges may overlap.
  std::vector<std::pair<size_t, size_t>> gaps;
  for (size_t at = 0; at < bytes && !source.isComplete(); at += 64) {
    for (uint64_t bits = source.unwritten(sourceOffset + at, bytes - at); bits != 0;) {
      const size_t first = std::countr_zero(bits);
      const size_t end = first + std::countr_one(bits >> first);
      if (gaps.empty() || gaps.back().second != at + first) gaps.emplace_back(at + first, 0);
      gaps.back().second = at + end;
      bits &= ~lowBits(end);
    }
  }
  mark(offset, bytes, true);
  for (const auto& [start, end] : gaps) mark(offset + start, end - start, false);
}

}  // namespace wavetank::check
