#include "runtime/arena.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>

#include "runtime/align.h"
#include "runtime/host_memory.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

constexpr size_t kSmallestArena = size_t{32} << 20;
constexpr size_t kSharedSlab = size_t{16} << 20;
// Used once mappings are scarce: an arena has room for only a few thousand of these.
constexpr size_t kCrowdedSlab = size_t{4} << 30;
// What one page of the second-level page table covers.
constexpr size_t kPageTableSpan = size_t{1} << 30;

constexpr int kLazy = MAP_ANONYMOUS | MAP_NORESERVE;

bool mapOver(uintptr_t address, size_t size, int protection, int sharing) {
  return mmap(pointerTo(address), size, protection, kLazy | MAP_FIXED | sharing, -1, 0) != MAP_FAILED;
}

// Under `ulimit -v` most of the allowance must be left to the program.
size_t addressSpaceShare() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
  return limit.rlim_cur / 4;
}

}  // namespace

Arena::Arena(Settings settings) : settings_(settings) {
  const size_t copies = settings.aliased ? 2 : 1;
  for (size_t size = std::min(settings.bytes, addressSpaceShare() / copies);; size /= 2) {
    if (size < kSmallestArena)
      throw Error("cannot reserve addresses for GPU memory; is `ulimit -v` too low?");
    size_ = alignDown(size, kHugePageSize);
    void* start = mmap(nullptr, size_ * copies, PROT_NONE, kLazy | MAP_PRIVATE, -1, 0);
    if (start == MAP_FAILED) continue;
    base_ = nextSlab_ = addressOf(start);
    return;
  }
}

Arena::~Arena() { munmap(pointerTo(base_), size_ + aliasOffset()); }

uintptr_t Arena::allocate(size_t size, size_t alignment) {
  if (size > size_ || alignment > kHugePageSize) return 0;
  const std::lock_guard lock(mutex_);
  if (size < kLargeBlock) return allocateShared(size, alignment);
  if (slabs_.size() < settings_.maxSlabs) return allocateAlone(size);
  return allocateShared(size, std::max(alignment, kPageSize));
}

void Arena::release(uintptr_t address, size_t size) {
  const std::lock_guard lock(mutex_);
  const auto slab = std::prev(slabs_.upper_bound(address));
  if (--slab->second.blocks == 0 && slab != open_) {
    removeSlab(slab);
  } else {
    releasePages(slab, address, size);
  }
}

uintptr_t Arena::allocateAlone(size_t size) {
  const auto slab = addSlab(alignUp(size, kPageSize));
  if (slab == slabs_.end()) return 0;
  slab->second.blocks = 1;
  // A block too big for this machine can only be used sparsely, which huge pages would defeat.
  if (size >= kHugePageSize && size <= physicalMemoryBytes() / 4)
    madvise(pointerTo(slab->first), slab->second.size, MADV_HUGEPAGE);
  return slab->first;
}

uintptr_t Arena::allocateShared(size_t size, size_t alignment) {
  const size_t footprint = size + kRedZone;
  const bool fits = open_ != slabs_.end() &&
                    alignUp(nextBlock_, alignment) + footprint <= open_->first + open_->second.size;
  if (!fits && !openSharedSlab(kPageSize + alignment + footprint)) return 0;

  const uintptr_t address = alignUp(nextBlock_, alignment);
  nextBlock_ = address + footprint;
  auto& [start, slab] = *open_;
  ++slab.blocks;
  for (size_t page = (address - start) / kPageSize; page * kPageSize < address - start + size; ++page)
    ++slab.blocksOnPage[page];
  return address;
}

bool Arena::openSharedSlab(size_t atLeast) {
  if (open_ != slabs_.end() && open_->second.blocks == 0) removeSlab(open_);
  const size_t usual = slabs_.size() < settings_.maxSlabs ? kSharedSlab : kCrowdedSlab;
  open_ = addSlab(alignUp(std::max(atLeast, std::min(usual, size_ / 16)), kPageSize));
  if (open_ == slabs_.end()) return false;
  open_->second.blocksOnPage.resize(open_->second.size / kPageSize);
  nextBlock_ = open_->first + kPageSize;  // so that the first block has a red zone before it too
  return true;
}

// Unmapping part of a shared slab would split its mapping, so the pages are only emptied.
void Arena::releasePages(Slabs::iterator slab, uintptr_t address, size_t size) const {
  std::vector<uint8_t>& blocksOnPage = slab->second.blocksOnPage;
  size_t first = (address - slab->first) / kPageSize;
  size_t end = divideUp(address - slab->first + size, kPageSize);
  for (size_t page = first; page < end; ++page) --blocksOnPage[page];
  if (blocksOnPage[first] != 0) ++first;
  if (first < end && blocksOnPage[end - 1] != 0) --end;
  if (first < end)
    madvise(pointerTo(slab->first + first * kPageSize), (end - first) * kPageSize,
            settings_.aliased ? MADV_REMOVE : MADV_DONTNEED);
}

uintptr_t Arena::findRoom(uintptr_t from, size_t size) const {
  uintptr_t start = alignUp(from + kGap, kHugePageSize);
  for (auto next = slabs_.lower_bound(from); next != slabs_.end(); ++next) {
    if (start + size + kGap <= next->first) break;
    start = alignUp(next->first + next->second.size + kGap, kHugePageSize);
  }
  return start + size + kGap <= base_ + size_ ? start : 0;
}

Arena::Slabs::iterator Arena::addSlab(size_t size) {
  uintptr_t start = findRoom(nextSlab_, size);
  if (start == 0) start = findRoom(base_, size);
  if (start == 0) return slabs_.end();

  bool mapped = mapOver(start, size, PROT_READ | PROT_WRITE, settings_.aliased ? MAP_SHARED : MAP_PRIVATE);
  // With an old size of 0, mremap maps shared pages again. Unlike a memfd, that needs no descriptor.
  if (mapped && settings_.aliased)
    mapped = mremap(pointerTo(start), 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, start + size_) != MAP_FAILED;
  if (!mapped) {
    mapOver(start, size, PROT_NONE, MAP_PRIVATE);
    return slabs_.end();
  }
  nextSlab_ = start + size;
  return slabs_.emplace(start, Slab{.size = size, .blocks = 0, .blocksOnPage = {}}).first;
}

// The kernel frees a page table only if all that it covers is mapped over, so the gaps are included.
void Arena::removeSlab(Slabs::iterator slab) {
  uintptr_t low = std::max(base_, alignDown(slab->first, kPageTableSpan));
  uintptr_t high = std::min(base_ + size_, alignUp(slab->first + slab->second.size, kPageTableSpan));
  const auto next = slabs_.erase(slab);
  if (next != slabs_.end()) high = std::min(high, next->first);
  if (next != slabs_.begin()) low = std::max(low, std::prev(next)->first + std::prev(next)->second.size);
  mapOver(low, high - low, PROT_NONE, MAP_PRIVATE);
  if (settings_.aliased) mapOver(low + size_, high - low, PROT_NONE, MAP_PRIVATE);
}

}  // namespace wavetank::runtime
