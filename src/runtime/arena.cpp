#include "runtime/arena.h"

#include <sys/resource.h>

#include <algorithm>

#include "runtime/align.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

constexpr size_t kSmallestArena = size_t{32} << 20;
// What one page of the second-level page table covers.
constexpr size_t kPageTableSpan = size_t{1} << 30;

// Under `ulimit -v` most of the allowance must be left to the program.
size_t addressSpaceShare() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
  return limit.rlim_cur / 4;
}

}  // namespace

Arena::Arena(Settings settings)
    : settings_(std::move(settings)),
      pages_(settings_.pages ? settings_.pages : std::make_shared<HostPages>(settings_.aliased)) {
  const size_t copies = settings_.aliased ? 2 : 1;
  for (size_t size = std::min(settings_.bytes, addressSpaceShare() / copies);; size /= 2) {
    if (size < kSmallestArena)
      throw Error("cannot reserve addresses for GPU memory; is `ulimit -v` too low?");
    size_ = alignDown(size, kHugePageSize);
    base_ = nextSlab_ = pages_->reserve(size_);
    if (base_ != 0) return;
  }
}

Arena::~Arena() { pages_->unreserve({base_, size_}); }

uintptr_t Arena::allocate(size_t size, size_t alignment) {
  if (size > size_ || alignment > kHugePageSize) return 0;
  const std::lock_guard lock(mutex_);
  if (size < settings_.largeBlock) return allocateShared(size, alignment);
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
  const auto slab = addSlab(size, true);
  if (slab == slabs_.end()) return 0;
  slab->second.blocks = 1;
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
  const size_t usual = slabs_.size() < settings_.maxSlabs ? settings_.sharedSlab : settings_.crowdedSlab;
  open_ = addSlab(std::max(atLeast, std::min(usual, size_ / 16)), false);
  if (open_ == slabs_.end()) return false;
  open_->second.blocksOnPage.resize(open_->second.size / kPageSize);
  nextBlock_ = open_->first + kPageSize;  // so that the first block has a red zone before it too
  return true;
}

void Arena::releasePages(Slabs::iterator slab, uintptr_t address, size_t size) const {
  std::vector<uint8_t>& blocksOnPage = slab->second.blocksOnPage;
  size_t first = (address - slab->first) / kPageSize;
  size_t end = divideUp(address - slab->first + size, kPageSize);
  for (size_t page = first; page < end; ++page) --blocksOnPage[page];
  if (blocksOnPage[first] != 0) ++first;
  if (first < end && blocksOnPage[end - 1] != 0) --end;
  if (first < end) pages_->discard({slab->first + first * kPageSize, (end - first) * kPageSize});
}

uintptr_t Arena::findRoom(uintptr_t from, size_t size) const {
  uintptr_t start = alignUp(from + kGap, kHugePageSize);
  for (auto next = slabs_.lower_bound(from); next != slabs_.end(); ++next) {
    if (start + size + kGap <= next->first) break;
    start = alignUp(next->first + next->second.size + kGap, kHugePageSize);
  }
  return start + size + kGap <= base_ + size_ ? start : 0;
}

Arena::Slabs::iterator Arena::addSlab(size_t size, bool isOneBlock) {
  size = alignUp(size, settings_.slabUnit);
  uintptr_t start = findRoom(nextSlab_, size);
  if (start == 0) start = findRoom(base_, size);
  if (start == 0 || !pages_->map({start, size}, isOneBlock)) return slabs_.end();
  nextSlab_ = start + size;
  return slabs_.emplace(start, Slab{.size = size, .blocks = 0, .blocksOnPage = {}}).first;
}

void Arena::removeSlab(Slabs::iterator slab) {
  const AddressRange mapped{slab->first, slab->second.size};
  uintptr_t low = std::max(base_, alignDown(slab->first, kPageTableSpan));
  uintptr_t high = std::min(base_ + size_, alignUp(slab->first + slab->second.size, kPageTableSpan));
  const auto next = slabs_.erase(slab);
  if (next != slabs_.end()) high = std::min(high, next->first);
  if (next != slabs_.begin()) low = std::max(low, std::prev(next)->first + std::prev(next)->second.size);
  pages_->unmap(mapped, {low, high - low});
}

}  // namespace wavetank::runtime
