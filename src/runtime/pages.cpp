#include "runtime/pages.h"

#include <sys/mman.h>

#include "runtime/align.h"
#include "runtime/host_memory.h"
#include "runtime/sharing.h"

namespace wavetank::runtime {
namespace {

constexpr int kLazy = MAP_ANONYMOUS | MAP_NORESERVE;

bool mapOver(uintptr_t address, size_t size, int protection, int sharing) {
  return mmap(pointerTo(address), size, protection, kLazy | MAP_FIXED | sharing, -1, 0) != MAP_FAILED;
}

}  // namespace

uintptr_t HostPages::reserve(size_t size) {
  aliasOffset_ = aliased_ ? size : 0;
  void* start = mmap(nullptr, size + aliasOffset_, PROT_NONE, kLazy | MAP_PRIVATE, -1, 0);
  return start == MAP_FAILED ? 0 : addressOf(start);
}

void HostPages::unreserve(AddressRange all) { munmap(pointerTo(all.start), all.size + aliasOffset_); }

bool HostPages::map(AddressRange slab, bool isOneBlock) {
  const auto [start, size] = slab;
  bool mapped = mapOver(start, size, PROT_READ | PROT_WRITE, aliased_ ? MAP_SHARED : MAP_PRIVATE);
  // With an old size of 0, mremap maps shared pages again. Unlike a memfd, that needs no descriptor.
  if (mapped && aliased_)
    mapped =
        mremap(pointerTo(start), 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, start + aliasOffset_) != MAP_FAILED;
  if (!mapped) {
    mapOver(start, size, PROT_NONE, MAP_PRIVATE);
    return false;
  }
  // A block too big for this machine can only be used sparsely, which huge pages would defeat.
  if (isOneBlock && size >= kHugePageSize && size <= physicalMemoryBytes() / 4)
    madvise(pointerTo(start), size, MADV_HUGEPAGE);
  return true;
}

// The kernel frees a page table only if all that it covers is mapped over, so the gaps are included.
void HostPages::unmap(AddressRange slab, AddressRange around) {
  forgetSharedPages(slab);
  mapOver(around.start, around.size, PROT_NONE, MAP_PRIVATE);
  if (aliased_) mapOver(around.start + aliasOffset_, around.size, PROT_NONE, MAP_PRIVATE);
}

// Unmapping part of a slab would split its mapping, so the pages are only emptied.
void HostPages::discard(AddressRange pages) {
  forgetSharedPages(pages);
  madvise(pointerTo(pages.start), pages.size, aliased_ ? MADV_REMOVE : MADV_DONTNEED);
}

}  // namespace wavetank::runtime
