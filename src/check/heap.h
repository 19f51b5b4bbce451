// The checker's record of all memory that commands may touch, live and freed.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "check/written_bytes.h"
#include "report/trace.h"

namespace wavetank::check {

enum class BlockKind : uint8_t {
  Device,
  Pinned,
  Managed,
  Registered,
  Variable,  // in a module
  Internal,  // the runtime's own, or a module's code and constants: any access is fine, and none races
};

struct BlockInfo {
  uintptr_t base = 0;
  size_t size = 0;
  BlockKind kind = BlockKind::Device;
  std::string name{};  // of a variable
  report::TraceRef allocatedAt = nullptr;
  uintptr_t aliasOffset = 0;  // added to an address, it reaches the byte even if the page is protected
  bool startsWritten = true;
  bool isPool = false;               // only its pieces may be touched
  std::optional<uint32_t> device{};  // of device memory, where there are several
  size_t margin = 0;                 // outside every territory, an address this near to it is beside it
};

struct Block;
using BlockRef = std::shared_ptr<Block>;

// Where a block lies. A freed one loses whatever later blocks cover.
struct Span {
  uintptr_t end = 0;
  BlockRef block;
};
using Spans = std::map<uintptr_t, Span>;

// An allocation, a variable, or a piece that the program's own pool has declared.
struct Block : BlockInfo {
  uint64_t id = 0;
  std::shared_ptr<Block> parent;  // that a piece lies in; its bytes are the parent's
  std::atomic<bool> isFreed = false;
  std::atomic<bool> isOpenToPeers = false;  // whether or not they have enabled access
  std::atomic<report::TraceRef> freedAt = nullptr;
  std::unique_ptr<WrittenBytes> written;  // by offset; null if they all count as written
  Spans pieces;                           // for the Heap alone

  // The outermost block. Pieces come and go, so it is what two accesses to one byte have in common.
  const Block& root() const { return parent ? parent->root() : *this; }

  bool contains(uintptr_t address, size_t bytes = 1) const {
    return address - base < size && bytes <= size - (address - base);
  }
  std::string describe() const;  // "4000-byte device allocation"
  std::string describeWithArticle() const;
  // "bytes 16-19 of a 4000-byte device allocation", "4 bytes, 12 bytes past the end of a ..."
  std::string describe(uintptr_t address, size_t bytes) const;
};

std::string describeBytes(size_t first, size_t count);  // "byte 16", "bytes 16-19"

// Safe for many threads.
class Heap {
 public:
  // Older freed blocks are forgotten: a stale pointer to one is then out of bounds, or unknown.
  static constexpr size_t kFreedRemembered = 65536;

  static Heap& get();

  // Addresses that only blocks ever occupy, so that a stray one there belongs to the nearest block.
  void addTerritory(uintptr_t start, size_t size);

  // A block that lies inside a live one is a piece of it. Null if it overlaps one in any other way.
  BlockRef add(BlockInfo info);
  // From now on any access is a use after free, and `find` gives a copy of it, with the same id. Its pieces
  // go with it. A null trace leaves `freedAt` as it is, and a second call does nothing.
  void retire(Block& block, report::TraceRef freedAt);
  // The same, but its bytes go back to whatever lies around it.
  void forget(Block& block);

  enum class Verdict : uint8_t { Fine, OutOfBounds, Freed, Unknown };
  struct Found {
    Verdict verdict = Verdict::Unknown;
    BlockRef block;  // the innermost that holds the first byte, else the one beside it; null if Unknown
    // If Fine, a range round the access in which every access has this answer, until `version` changes.
    uintptr_t start = 0;
    uintptr_t end = 0;
  };
  Found find(uintptr_t address, size_t bytes) const;
  uint64_t lastId() const { return lastId_; }  // of the newest block
  uint64_t version() const { return version_.load(std::memory_order_acquire); }

  // All that hold the byte, outermost first. Only the last may be freed.
  std::vector<BlockRef> blocksAt(uintptr_t address) const;
  // The first start or end of a block, at any depth, that is above the address.
  uintptr_t nextEdge(uintptr_t address) const;
  std::vector<BlockRef> liveBlocks() const;  // without their pieces

  // Where an access is Fine if it stays in one range, in ascending order.
  std::vector<std::pair<uintptr_t, uintptr_t>> fineRanges() const;
  // Changes whenever those do.
  uint64_t generation() const;

 private:
  Spans& spansAround(const Block& block) { return block.parent ? block.parent->pieces : spans_; }
  size_t reachAt(uintptr_t address, const Block& block) const;
  void remove(Block& block, report::TraceRef freedAt, bool remember);
  void forgetOldest();

  mutable std::shared_mutex mutex_;
  Spans spans_;
  std::deque<BlockRef> freed_;  // oldest first
  std::vector<std::pair<uintptr_t, size_t>> territories_;
  std::atomic<uint64_t> lastId_ = 0;
  std::atomic<uint64_t> version_ = 0;
};

}  // namespace wavetank::check
