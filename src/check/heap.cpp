#include "check/heap.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "support/demangle.h"

namespace wavetank::check {
namespace {

// Inside a territory, an address this near to a block is beside it. It covers a slab and its gaps.
constexpr size_t kTerritoryReach = size_t{32} << 20;

std::string_view noun(const Block& block) {
  if (block.isPool) return "pool";
  if (block.parent) return "pool block";
  switch (block.kind) {
    case BlockKind::Device: return "device allocation";
    case BlockKind::Pinned: return "pinned host allocation";
    case BlockKind::Managed: return block.name.empty() ? "managed allocation" : "managed variable";
    case BlockKind::Registered: return "registered host range";
    case BlockKind::Variable: return "device variable";
    case BlockKind::Internal: break;
  }
  return block.name.empty() ? "internal buffer" : "table";
}

std::string countBytes(size_t bytes) { return fmt::format("{} byte{}", bytes, bytes == 1 ? "" : "s"); }

// As the number is spoken: "an 800-byte", "an 11000-byte".
std::string_view article(size_t number) {
  while (number >= 1000) number /= 1000;
  return number == 8 || number == 11 || number == 18 || number / 10 == 8 || number / 100 == 8 ? "an" : "a";
}

struct Nearby {
  BlockRef block;
  size_t distance = SIZE_MAX;
};

// `next` is the first span above an address that lies in none. Overruns are commoner than underruns, and
// the program's own blocks explain more than internal ones.
Nearby nearest(const Spans& spans, Spans::const_iterator next, uintptr_t address) {
  Nearby below;
  Nearby above;
  if (next != spans.begin()) below = {std::prev(next)->second.block, address - std::prev(next)->second.end};
  if (next != spans.end()) above = {next->second.block, next->first - address};
  if (!below.block || !above.block) return below.block ? below : above;
  constexpr size_t kPadding = 256;
  if (below.block->kind == BlockKind::Variable && above.block->kind == BlockKind::Internal) return below;
  if (below.block->kind == BlockKind::Variable && above.block->kind == BlockKind::Variable &&
      below.distance + above.distance < kPadding)
    return below;
  return below.distance / 4 <= above.distance ? below : above;
}

// Cuts a range out of the spans of freed blocks. False, with nothing changed, if a live one is in it.
bool makeRoom(Spans& spans, uintptr_t start, uintptr_t end) {
  auto first = spans.upper_bound(start);
  if (first != spans.begin() && std::prev(first)->second.end > start) --first;
  const auto last = spans.lower_bound(end);
  if (first == last) return true;
  if (!std::all_of(first, last, [](const auto& span) { return span.second.block->isFreed.load(); }))
    return false;
  const auto [headStart, head] = *first;
  const Span tail = std::prev(last)->second;
  spans.erase(first, last);
  if (headStart < start) spans.emplace(headStart, Span{start, head.block});
  if (tail.end > end) spans.emplace(end, tail);
  return true;
}

void markFreed(Block& block, report::TraceRef freedAt) {
  if (!block.isFreed) block.freedAt = freedAt;
  block.isFreed = true;
  for (const auto& [start, span] : block.pieces) markFreed(*span.block, freedAt);
  block.pieces.clear();
}

// All that a finding needs of a freed block, without its record of written bytes.
BlockRef remainsOf(const Block& block) {
  auto remains = std::make_shared<Block>();
  static_cast<BlockInfo&>(*remains) = block;
  remains->id = block.id;
  remains->parent = block.parent;
  remains->isFreed = true;
  remains->freedAt = block.freedAt.load();
  return remains;
}

void addFineRanges(const Block& block, std::vector<std::pair<uintptr_t, uintptr_t>>& ranges) {
  if (block.isFreed) return;
  uintptr_t reached = block.base;
  const auto addUpTo = [&](uintptr_t end) {
    if (!block.isPool && reached < end) ranges.emplace_back(reached, end);
  };
  for (const auto& [start, piece] : block.pieces) {
    addUpTo(start);
    addFineRanges(*piece.block, ranges);
    reached = piece.end;
  }
  addUpTo(block.base + block.size);
}

}  // namespace

std::string Block::describe() const {
  return fmt::format("{}-byte {}{}{}{}", size, noun(*this), name.empty() ? "" : " ", demangle(name),
                     device ? fmt::format(" on GPU {}", *device) : "");
}

std::string Block::describeWithArticle() const {
  return fmt::format("{} {}", name.empty() ? article(size) : "the", describe());
}

std::string Block::describe(uintptr_t address, size_t bytes) const {
  const std::string whole = describeWithArticle();
  if (address < base)
    return fmt::format("{}, {} before the start of {}", countBytes(bytes), countBytes(base - address), whole);
  const size_t offset = address - base;
  if (offset == size) return fmt::format("{} just past the end of {}", countBytes(bytes), whole);
  if (offset > size)
    return fmt::format("{}, {} past the end of {}", countBytes(bytes), countBytes(offset - size), whole);
  if (bytes > size - offset)
    return fmt::format("{} at offset {}, the last {} past the end of {}", countBytes(bytes), offset,
                       bytes - (size - offset), whole);
  return fmt::format("{} of {}", describeBytes(offset, bytes), whole);
}

std::string describeBytes(size_t first, size_t count) {
  return count <= 1 ? fmt::format("byte {}", first) : fmt::format("bytes {}-{}", first, first + count - 1);
}

Heap& Heap::get() {
  static Heap* const heap = new Heap;  // static destructors still free memory
  return *heap;
}

void Heap::addTerritory(uintptr_t start, size_t size) {
  const std::unique_lock lock(mutex_);
  territories_.emplace_back(start, size);
}

BlockRef Heap::add(BlockInfo info) {
  auto block = std::make_shared<Block>();
  static_cast<BlockInfo&>(*block) = std::move(info);
  if (!block->startsWritten) block->written = std::make_unique<WrittenBytes>(block->size);

  const std::unique_lock lock(mutex_);
  Spans* spans = &spans_;
  for (auto next = spans->upper_bound(block->base); next != spans->begin();
       next = spans->upper_bound(block->base)) {
    const BlockRef& outer = std::prev(next)->second.block;
    if (outer->isFreed || !outer->contains(block->base, block->size)) break;
    block->parent = outer;
    spans = &outer->pieces;
  }
  if (!makeRoom(*spans, block->base, block->base + block->size)) return nullptr;
  block->id = ++lastId_;
  spans->emplace(block->base, Span{block->base + block->size, block});
  if (block->parent) ++version_;  // no other answer of Fine changes
  return block;
}

void Heap::retire(Block& block, report::TraceRef freedAt) { remove(block, freedAt, true); }

void Heap::forget(Block& block) { remove(block, nullptr, false); }

void Heap::remove(Block& block, report::TraceRef freedAt, bool remember) {
  BlockRef last;
  const std::unique_lock lock(mutex_);
  if (block.isFreed) return;
  markFreed(block, freedAt ? freedAt : block.freedAt.load());
  ++version_;
  Spans& spans = spansAround(block);
  const auto span = spans.find(block.base);
  last = std::move(span->second.block);
  if (!remember) {
    spans.erase(span);
    return;
  }
  freed_.push_back(span->second.block = remainsOf(block));
  if (freed_.size() > kFreedRemembered) forgetOldest();
}

void Heap::forgetOldest() {
  const BlockRef oldest = std::move(freed_.front());
  freed_.pop_front();
  Spans& spans = spansAround(*oldest);
  // Later blocks may have cut it into parts.
  auto span = spans.lower_bound(oldest->base);
  while (span != spans.end() && oldest->contains(span->first))
    span = span->second.block == oldest ? spans.erase(span) : std::next(span);
}

Heap::Found Heap::find(uintptr_t address, size_t bytes) const {
  const std::shared_lock lock(mutex_);
  BlockRef outer;
  const Spans* spans = &spans_;
  auto next = spans->upper_bound(address);
  while (next != spans->begin() && address < std::prev(next)->second.end) {
    outer = std::prev(next)->second.block;
    if (outer->isFreed) return {Verdict::Freed, outer};
    spans = &outer->pieces;
    next = spans->upper_bound(address);
  }
  if (!outer) {
    const Nearby nearby = nearest(*spans, next, address);
    if (!nearby.block || nearby.distance >= reachAt(address, *nearby.block)) return {};
    return {Verdict::OutOfBounds, nearby.block};
  }
  if (outer->isPool)
    return {Verdict::OutOfBounds, spans->empty() ? outer : nearest(*spans, next, address).block};
  if (!outer->contains(address, bytes)) return {Verdict::OutOfBounds, outer};
  return {Verdict::Fine, outer, next == spans->begin() ? outer->base : std::prev(next)->second.end,
          next == spans->end() ? outer->base + outer->size : next->first};
}

size_t Heap::reachAt(uintptr_t address, const Block& block) const {
  for (const auto& [start, size] : territories_)
    if (address - start < size && block.base - start < size) return kTerritoryReach;
  return block.isFreed ? 0 : block.margin;
}

std::vector<BlockRef> Heap::blocksAt(uintptr_t address) const {
  const std::shared_lock lock(mutex_);
  std::vector<BlockRef> blocks;
  for (const Spans* spans = &spans_;; spans = &blocks.back()->pieces) {
    const auto next = spans->upper_bound(address);
    if (next == spans->begin() || address >= std::prev(next)->second.end) return blocks;
    blocks.push_back(std::prev(next)->second.block);
  }
}

uintptr_t Heap::nextEdge(uintptr_t address) const {
  const std::shared_lock lock(mutex_);
  uintptr_t edge = UINTPTR_MAX;
  for (const Spans* spans = &spans_;;) {
    const auto next = spans->upper_bound(address);
    if (next == spans->begin() || address >= std::prev(next)->second.end)
      return next == spans->end() ? edge : next->first;
    edge = std::prev(next)->second.end;
    spans = &std::prev(next)->second.block->pieces;
  }
}

std::vector<BlockRef> Heap::liveBlocks() const {
  const std::shared_lock lock(mutex_);
  std::vector<BlockRef> blocks;
  for (const auto& [start, span] : spans_)
    if (!span.block->isFreed) blocks.push_back(span.block);
  return blocks;
}

std::vector<std::pair<uintptr_t, uintptr_t>> Heap::fineRanges() const {
  const std::shared_lock lock(mutex_);
  std::vector<std::pair<uintptr_t, uintptr_t>> ranges;
  for (const auto& [start, span] : spans_) addFineRanges(*span.block, ranges);
  return ranges;
}

uint64_t Heap::generation() const {
  const std::shared_lock lock(mutex_);
  return lastId_ + version_;
}

}  // namespace wavetank::check
