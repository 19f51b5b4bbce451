#include "check/pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

namespace wavetank::check {
namespace {

constexpr size_t kSlabBytes = size_t{8} << 20;

}  // namespace

uint64_t newGeneration() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

void* Pool::take() {
  const std::lock_guard lock(lock_);
  if (spare_.empty()) {
    const size_t count = std::max<size_t>(kSlabBytes / itemBytes_, 1);
    void* slab = mmap(nullptr, count * itemBytes_, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (slab == MAP_FAILED) throw std::bad_alloc();
    // Most programs never need a second slab, nor most of the first.
    if (std::exchange(hasSlab_, true)) madvise(slab, count * itemBytes_, MADV_HUGEPAGE);
    for (size_t i = count; i-- > 0;) spare_.push_back(static_cast<std::byte*>(slab) + i * itemBytes_);
  }
  void* item = spare_.back();
  spare_.pop_back();
  return item;
}

void Pool::giveBack(std::span<void* const> items) {
  const std::lock_guard lock(lock_);
  spare_.insert(spare_.end(), items.rbegin(), items.rend());
}

}  // namespace wavetank::check
