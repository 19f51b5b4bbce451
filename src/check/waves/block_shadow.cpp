#include "check/waves/block_shadow.h"

namespace wavetank::check::waves {
namespace {

// A block's log may grow to this plus a quarter of its size, and those of a launch to the total.
constexpr size_t kLogAllowance = size_t{8} << 20;
constexpr size_t kLogTotal = size_t{64} << 20;

// Adds loads that were logged before anything wrote their bytes. `collide(old, load, line, bytes)` is told of
// the writes that have come since.
template <class Collide>
void replay(std::span<const std::byte> log, Shadow& shadow, bool isShared, Collide collide) {
  Cursor cursor(shadow, isShared);
  AccessLog::forEach(log, [&](const Shape& shape, const Actor& by, Cuts cuts) {
    forEachPiece(shape, nullptr, [&](const Piece& piece) {
      const Record load = recordOf(piece, by);
      addLate(cursor.moveTo(piece.line), load, cuts, shadow.store(),
              [&](const Record& old, uint64_t bytes) { collide(old.by, load.by, piece.line, bytes); });
    });
  });
}

}  // namespace

void BlockShadow::activate() {
  const std::lock_guard lock(mutex_);
  if (isActive()) return;
  shadow_.emplace(resources_.store, block_.size + kLineBytes);
  for (const BlockResources::LogChunk* chunk : log_) {
    replay({chunk->bytes.data(), chunk->size}, *shadow_, false, [](auto&&...) {});
  }
  if (isLogFull()) {
    report::noteReducedCoverage(
        "a kernel read an allocation too often to remember it all before first writing to it; races between "
        "waves with those reads may be missed");
  }
  isActive_.store(true, std::memory_order_release);
}

void BlockShadow::append(std::span<const std::byte> log) {
  constexpr size_t kChunkBytes = sizeof(BlockResources::LogChunk);
  if (log_.empty() || log_.back()->bytes.size() - log_.back()->size < log.size()) {
    const bool isOverTotal = !log_.empty() && resources_.chunkCount * kChunkBytes >= kLogTotal;
    if (isOverTotal || log_.size() * kChunkBytes >= kLogAllowance + block_.size / 4) {
      isLogFull_ = true;
      return;
    }
    resources_.chunkCount++;
    log_.push_back(resources_.chunks.take());
    log_.back()->size = 0;
  }
  BlockResources::LogChunk& chunk = *log_.back();
  std::memcpy(chunk.bytes.data() + chunk.size, log.data(), log.size());
  chunk.size += log.size();
}

void BlockShadow::takeLog(AccessLog& log, GroupRaces& races) {
  if (!isActive()) {
    const std::lock_guard lock(mutex_);
    if (!isActive()) {
      append(log.bytes());
      log.clear();
      return;
    }
  }
  // These writes came after the loads. Only a plain store that served as a flag can have ordered them, since
  // a group hands over its logs before any other sync write.
  replay(log.bytes(), *shadow_, true,
         [&](const Actor& write, const Actor& load, uint64_t line, uint64_t bytes) {
           if (write.isInformed != 0 && resources_.exchange.wasPublished(load, write.group)) return;
           races.add({load, write, &block_, zero() + line * kLineBytes, bytes});
         });
  log.clear();
}

BlockShadow& BlockShadows::of(const Block& block) {
  const std::lock_guard lock(mutex_);
  return shadows_.try_emplace(&block, block, resources_).first->second;
}

}  // namespace wavetank::check::waves
