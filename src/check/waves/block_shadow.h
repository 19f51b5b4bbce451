// What a launch has done to each block of global memory. Safe for many threads.
#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "check/waves/access_log.h"
#include "check/waves/findings.h"
#include "check/waves/knowledge.h"
#include "check/waves/shadow.h"

namespace wavetank::check::waves {

// What the blocks of a launch draw on.
struct BlockResources {
  struct LogChunk {
    size_t size;
    std::array<std::byte, (16 << 10) - sizeof(size_t)> bytes;
  };

  ShadowStore store;
  Exchange exchange;
  Borrowed<LogChunk> chunks;
  std::atomic<size_t> chunkCount = 0;
};

// A block has only a log of loads until its first write or sync access, and a shadow from then on.
class BlockShadow {
 public:
  // Hand a log over once it is this long.
  static constexpr size_t kLogBatch = sizeof(BlockResources::LogChunk::bytes) - AccessLog::kLongestEntry;

  BlockShadow(const Block& block, BlockResources& resources)
      : block_(block), zero_(block.base & ~uintptr_t{kLineBytes - 1}), resources_(resources) {}

  const Block& block() const { return block_; }
  uintptr_t zero() const { return zero_; }  // the address of offset 0

  bool isActive() const { return isActive_.load(std::memory_order_acquire); }
  bool isLogFull() const { return isLogFull_.load(std::memory_order_relaxed); }
  void activate();
  Shadow& shadow() { return *shadow_; }  // once it is active

  // Takes over a thread's log, and empties it.
  void takeLog(AccessLog& log, GroupRaces& races);

 private:
  void append(std::span<const std::byte> log);

  const Block& block_;
  const uintptr_t zero_;
  BlockResources& resources_;
  std::atomic<bool> isActive_ = false;
  std::atomic<bool> isLogFull_ = false;
  std::optional<Shadow> shadow_;
  alignas(kLineBytes) std::mutex mutex_;
  std::vector<BlockResources::LogChunk*> log_;
};

class BlockShadows {
 public:
  BlockShadow& of(const Block& block);
  Exchange& exchange() { return resources_.exchange; }

 private:
  BlockResources resources_;
  std::mutex mutex_;
  std::unordered_map<const Block*, BlockShadow> shadows_;
};

}  // namespace wavetank::check::waves
