#include "check/waves/shadow.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "report/sink.h"

namespace wavetank::check::waves {
namespace {

constexpr uint32_t kMostRecords = 255;
// Crowded lines may have this much, and a little more for each page touched.
constexpr size_t kSpillAllowance = size_t{80} << 20;
constexpr size_t kSpillEachPage = 1792;

// 0xff in each byte whose bit is set.
constexpr auto kSpread = [] {
  std::array<uint64_t, 256> table{};
  for (uint32_t bits = 0; bits < table.size(); bits++) {
    for (uint32_t i = 0; i < 8; i++) table[bits] |= uint64_t{(bits >> i & 1) * 0xff} << 8 * i;
  }
  return table;
}();

uint64_t wordAt(const std::byte* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace

uint64_t differingBytes(const std::byte* a, const std::byte* b, uint64_t wanted) {
  uint64_t differing = 0;
  for (; wanted != 0; wanted &= wanted - 1) {
    const int at = std::countr_zero(wanted);
    differing |= uint64_t{a[at] != b[at]} << at;
  }
  return differing;
}

void copyBytes(std::byte* to, const std::byte* from, uint64_t wanted) {
  while (wanted != 0) {
    const int at = std::countr_zero(wanted) & ~7;
    const uint64_t mask = kSpread[wanted >> at & 0xff];
    const uint64_t word = (wordAt(to + at) & ~mask) | (wordAt(from + at) & mask);
    std::memcpy(to + at, &word, sizeof word);
    wanted &= ~(uint64_t{0xff} << at);
  }
}

Page* ShadowStore::takePage() {
  pageCount_.fetch_add(1, std::memory_order_relaxed);
  Page* page = pages_.take();
  page->lines = nullptr;
  page->notes.clear();
  return page;
}

void ShadowStore::giveLines(Page& page) {
  page.lines = lines_.take();
  page.notes.forEach([&](const Piece& piece, const Actor& by, Cuts cuts) {
    Line& line = (*page.lines)[piece.line];
    line.open(generation_);
    addLate(line, recordOf(piece, by), cuts, *this, [](auto&&...) {});
  });
}

bool ShadowStore::grow(Line& line) {
  const uint32_t capacity = std::min<uint32_t>(3 * line.capacity, kMostRecords);
  Record* far = nullptr;
  if (capacity > line.capacity) {
    const std::lock_guard lock(lock_);
    if (room_.size() < capacity &&
        spillCount_ * sizeof(Spill) < kSpillAllowance + pageCount_ * kSpillEachPage) {
      room_ = *spills_.take();
      spillCount_++;
    }
    if (room_.size() >= capacity) {
      far = room_.data();
      room_ = room_.subspan(capacity);
    }
  }
  if (far == nullptr) {
    if (!hasRunOut_.load(std::memory_order_relaxed) && !hasRunOut_.exchange(true)) {
      report::noteReducedCoverage(
          "a kernel scattered too many accesses to remember them all; some races between waves may be "
          "missed");
    }
    return false;
  }
  std::ranges::copy(line.records(), far);
  line.far = far;
  line.capacity = capacity;
  return true;
}

// Both levels of the table are about as long, so a huge block costs little.
Shadow::Shadow(ShadowStore& store, uint64_t bytes)
    : store_(store),
      leafBits_(std::bit_width(bytes / kPageBytes) / 2 + 1),
      leafMask_((uint64_t{1} << leafBits_) - 1),
      leaves_((bytes / kPageBytes >> leafBits_) + 1) {}

Shadow::~Shadow() {
  for (const std::atomic<Leaf*>& leaf : leaves_) delete[] leaf.load(std::memory_order_relaxed);
}

Page& Shadow::addPage(uint64_t number) {
  std::atomic<Leaf*>& slot = leaves_[number >> leafBits_];
  Leaf* leaf = slot.load(std::memory_order_acquire);
  if (leaf == nullptr) {
    auto made = std::make_unique<Leaf[]>(leafMask_ + 1);
    if (slot.compare_exchange_strong(leaf, made.get())) leaf = made.release();
  }
  Page* found = nullptr;
  Page* taken = store_.takePage();
  return leaf[number & leafMask_].compare_exchange_strong(found, taken) ? *taken : *found;
}

}  // namespace wavetank::check::waves
