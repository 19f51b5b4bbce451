// A reserved range of addresses, handed out in order so that a stale pointer stays recognisable. An
// address comes round again only when the whole range has been used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/pages.h"

namespace wavetank::runtime {

// Safe to use from many threads.
class Arena {
 public:
  // Blocks of this size and up get unmapped gaps on both sides. Smaller ones share slabs.
  static constexpr size_t kLargeBlock = size_t{64} << 10;
  // Unused bytes that follow each block of a shared slab.
  static constexpr size_t kRedZone = 256;
  // Unmapped bytes between slabs, at least.
  static constexpr size_t kGap = size_t{2} << 20;

  struct Settings {
    size_t bytes = size_t{8} << 40;  // less is reserved where the system refuses this much
    size_t maxSlabs = 4096;          // past this count, large blocks share slabs too
    bool aliased = false;            // map every block a second time, at `aliasOffset()`

    std::shared_ptr<Pages> pages{};  // null for HostPages
    size_t slabUnit = 4096;          // what its sizes must be a multiple of
    size_t largeBlock = kLargeBlock;
    size_t sharedSlab = size_t{16} << 20;
    size_t crowdedSlab = size_t{4} << 30;  // past `maxSlabs`; an arena has room for only a few thousand
  };

  explicit Arena(Settings settings);
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // The address of `size` (not 0) bytes as `Pages` gives them, or 0 if there is no room.
  uintptr_t allocate(size_t size, size_t alignment);
  void release(uintptr_t address, size_t size);

  uintptr_t base() const { return base_; }
  size_t size() const { return size_; }
  size_t largeBlock() const { return settings_.largeBlock; }
  bool contains(uintptr_t address) const { return address - base_ < size_; }

  // The same bytes are at this distance, whatever protection the first mapping is given. 0 if not aliased.
  size_t aliasOffset() const { return settings_.aliased ? size_ : 0; }

 private:
  // One mapping, with a gap on each side.
  struct Slab {
    size_t size = 0;
    size_t blocks = 0;
    std::vector<uint8_t> blocksOnPage;  // empty if the slab is a single large block
  };
  using Slabs = std::map<uintptr_t, Slab>;

  uintptr_t allocateAlone(size_t size);
  uintptr_t allocateShared(size_t size, size_t alignment);
  bool openSharedSlab(size_t atLeast);
  void releasePages(Slabs::iterator slab, uintptr_t address, size_t size) const;

  uintptr_t findRoom(uintptr_t from, size_t size) const;
  Slabs::iterator addSlab(size_t size, bool isOneBlock);
  void removeSlab(Slabs::iterator slab);

  const Settings settings_;
  const std::shared_ptr<Pages> pages_;
  uintptr_t base_ = 0;
  size_t size_ = 0;

  std::mutex mutex_;
  Slabs slabs_;
  uintptr_t nextSlab_ = 0;
  Slabs::iterator open_ = slabs_.end();  // the shared slab being filled
  uintptr_t nextBlock_ = 0;
};

}  // namespace wavetank::runtime
