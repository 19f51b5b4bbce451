// The checker's record of all memory that commands may touch, live and freed.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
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
};

// An allocation, a variable, or a piece that the program's own pool has declared.
struct Block : BlockInfo {
  uint64_t id = 0;
  std::shared_ptr<Block> parent;  // that a piece lies in; its bytes are the parent's
  std::atomic<bool> isFreed = false;
  std::atomic<report::TraceRef> freedAt = nullptr;
  std::unique_ptr<WrittenBytes> written;  // by offset; null if they all count as written

  bool contains(uintptr_t address, size_t bytes = 1) const {
    return address - base < size && bytes <= size - (address - base);
  }
  std::string describe() const;  // "4000-byte device allocation"
  // "bytes 16-19 of a 4000-byte device allocation", "4 bytes, 12 bytes past the end of a ..."
  std::string describe(uintptr_t address, size_t bytes) const;
};
using BlockRef = std::shared_ptr<Block>;

// Safe for many threads.
class Heap {
 public:
  static Heap& get();

  // A block that lies inside a live one is a piece of it.
  BlockRef add(BlockInfo info);
  // From now on any access is a use after free. Its pieces go with it.
  void retire(Block& block, report::TraceRef freedAt);

  enum class Verdict : uint8_t { Fine, OutOfBounds, Freed, Unknown };
  struct Found {
    Verdict verdict = Verdict::Unknown;
    BlockRef block;  // the innermost that holds the first byte, else the one beside it; null if Unknown
    // If Fine, a range round the access in which every access has this answer, until `version` changes.
    uintptr_t start = 0;
    uintptr_t end = 0;
  };
  Found find(uintptr_t address, size_t bytes) const;
  uint64_t version() const { return version_.load(std::memory_order_acquire); }

  std::vector<BlockRef> liveBlocks() const;

 private:
  // Left to the implementation.
  std::atomic<uint64_t> version_ = 0;
};

}  // namespace wavetank::check
