#include "runtime/memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/heap.h"
#include "check/host/host_watch.h"
#include "runtime/align.h"
#include "runtime/forks.h"
#include "runtime/host_memory.h"
#include "support/demangle.h"

namespace wavetank::runtime {
namespace {

constexpr size_t kFreedRemembered = 65536;
// An overrun should not reach the next block. A wide gap leaves most of a small block's page unused, so a
// program with very many blocks makes do with the arena's own red zones.
constexpr size_t kRoomyAllocations = 16384;
void leaveGap(Arena& arena, size_t nextSize) {
  constexpr size_t kGap = Arena::kLargeBlock / 2;
  if (nextSize >= arena.largeBlock()) return;
  if (const uintptr_t gap = arena.allocate(kGap, Memory::kAlignment); gap != 0) arena.release(gap, kGap);
}

// Registered memory has no red zone. This much of the pageable memory round it counts as one.
constexpr size_t kRegisteredMargin = 256;

uint64_t distanceTo(const Allocation& allocation, uintptr_t address) {
  if (allocation.contains(address)) return 0;
  return address < allocation.base ? allocation.base - address
                                   : address - allocation.base - allocation.size + 1;
}

std::string_view noun(const Allocation& allocation) {
  if (allocation.owner == Owner::Module)
    return allocation.kind == MemoryKind::Managed ? "managed variable" : "device variable";
  switch (allocation.kind) {
    case MemoryKind::Device: return "device allocation";
    case MemoryKind::Pinned: return "pinned host allocation";
    case MemoryKind::Managed: return "managed allocation";
    case MemoryKind::Registered: break;
  }
  return "registered host range";
}

check::BlockKind blockKind(const Allocation& allocation) {
  if (allocation.owner == Owner::Kernel || allocation.owner == Owner::Runtime)
    return check::BlockKind::Internal;
  switch (allocation.kind) {
    case MemoryKind::Device: return check::BlockKind::Device;
    case MemoryKind::Pinned: return check::BlockKind::Pinned;
    case MemoryKind::Managed: return check::BlockKind::Managed;
    case MemoryKind::Registered: break;
  }
  return check::BlockKind::Registered;
}

check::HostWatch* watchOf(const Allocation& allocation) {
  return allocation.block && allocation.kind != MemoryKind::Device ? check::HostWatch::get() : nullptr;
}

std::string position(const Allocation& allocation, uintptr_t address) {
  if (address < allocation.base) return fmt::format("{} bytes before", allocation.base - address);
  const uint64_t offset = address - allocation.base;
  if (offset < allocation.size) return fmt::format("{} bytes into", offset);
  return fmt::format("{} bytes past the end of", offset - allocation.size);
}

}  // namespace

Memory::Memory(Settings settings)
    : deviceBytes_(settings.deviceBytes),
      checked_(settings.check),
      xnack_(settings.xnack),
      storage_(settings.storage ? *settings.storage : Storage::ofProcess()),
      deviceArena_(storage_.deviceArena()),
      hostArena_(storage_.hostArena(settings.aliasHostMemory)),
      usedBytes_(settings.devices) {
  if (const std::optional<Arena::Settings> internal = storage_.internalArena())
    internalArena_ = std::make_unique<Arena>(*internal);
  if (!checked_) return;
  for (const Arena* arena : {&deviceArena_, &hostArena_})
    check::Heap::get().addTerritory(arena->base(), arena->size());
}

// Unwinding may take the loader's lock, so this comes before ours.
report::TraceRef Memory::callerOf(const Allocation& allocation) const {
  return checked_ && (allocation.owner == Owner::Program || allocation.owner == Owner::OtherProcess)
             ? report::hostTrace()
             : nullptr;
}

void Memory::record(Allocation& allocation, report::TraceRef caller) const {
  if (!checked_) return;
  const check::BlockKind kind = blockKind(allocation);
  allocation.block = check::Heap::get().add({
      .base = allocation.base,
      .size = allocation.size,
      .kind = kind,
      .name = allocation.name,
      .allocatedAt = caller,
      .aliasOffset = unprotected(allocation.base) - allocation.base,
      .startsWritten = kind != check::BlockKind::Device || allocation.owner == Owner::OtherProcess,
      .device = kind == check::BlockKind::Device && usedBytes_.size() > 1 ? std::optional(allocation.device)
                                                                          : std::nullopt,
      .margin = kind == check::BlockKind::Registered && !xnack_ ? kRegisteredMargin : 0,
  });
  if (check::HostWatch* watch = watchOf(allocation)) watch->add(*allocation.block);
}

void Memory::retire(const Allocation& allocation) const {
  if (!allocation.block) return;
  if (check::HostWatch* watch = watchOf(allocation)) watch->remove(*allocation.block);
  if (allocation.kind == MemoryKind::Registered && xnack_)
    return check::Heap::get().forget(*allocation.block);
  check::Heap::get().retire(*allocation.block, nullptr);
}

Arena& Memory::arenaFor(MemoryKind kind, Owner owner) {
  if (kind != MemoryKind::Device) return hostArena_;
  const bool isInternal = owner == Owner::Kernel || owner == Owner::Runtime;
  return isInternal && internalArena_ ? *internalArena_ : deviceArena_;
}

AllocationRef Memory::own(Arena& arena, Allocation allocation) {
  return {new Allocation(std::move(allocation)), [this, &arena](const Allocation* dead) {
            if (dead->block) check::Heap::get().retire(*dead->block, nullptr);
            arena.release(dead->base, dead->size);
            lingeringBytes_ -= charge(*dead);
            delete dead;
          }};
}

uint64_t Memory::charge(const Allocation& allocation) {
  const bool charged = allocation.kind == MemoryKind::Device &&
                       (allocation.owner == Owner::Program || allocation.owner == Owner::Kernel);
  return charged ? allocation.size : 0;
}

AllocationRef Memory::allocate(Allocation wanted, size_t alignment) {
  noteGpuUse();
  // Only pinned memory has to fit the host; managed memory may be spread over host and device.
  if (wanted.kind == MemoryKind::Pinned && wanted.size > physicalMemoryBytes()) return nullptr;
  if (wanted.kind == MemoryKind::Managed && wanted.size > physicalMemoryBytes() + deviceBytes_)
    return nullptr;

  const report::TraceRef caller = callerOf(wanted);
  Arena& arena = arenaFor(wanted.kind, wanted.owner);
  std::unique_lock lock(mutex_);
  uint64_t& used = usedBytes_.at(wanted.device);
  const auto fits = [&] { return charge(wanted) <= deviceBytes_ - used; };
  if (!fits()) return nullptr;
  if (checked_ && live_.size() < kRoomyAllocations) leaveGap(arena, wanted.size);
  alignment = std::max(alignment, kAlignment);
  wanted.base = arena.allocate(wanted.size, alignment);
  if (wanted.base == 0 && &arena == &deviceArena_ && wanted.owner == Owner::Program) {
    lock.unlock();
    const bool isWorthRetrying = storage_.reclaim(lingeringBytes_ != 0);
    lock.lock();
    if (isWorthRetrying && fits()) wanted.base = arena.allocate(wanted.size, alignment);
  }
  if (wanted.base == 0) return nullptr;
  wanted.id = ++lastId_;
  record(wanted, caller);
  AllocationRef allocation = own(arena, std::move(wanted));
  used += charge(*allocation);
  live_.emplace(allocation->base, allocation);
  return allocation;
}

AllocationRef Memory::allocateUnlisted(size_t size, Use use) {
  noteGpuUse();
  Arena& arena = use == Use::Image                          ? deviceArena_
                 : use == Use::HostBuffer && internalArena_ ? hostArena_
                                                            : arenaFor(MemoryKind::Device, Owner::Runtime);
  Allocation pages{.base = arena.allocate(size, kPageSize), .size = size, .owner = Owner::Runtime};
  if (pages.base == 0) return nullptr;
  if (use != Use::Image) record(pages, nullptr);
  return own(arena, std::move(pages));
}

AllocationRef Memory::adopt(Allocation existing, AllocationRef backing) {
  noteGpuUse();
  const report::TraceRef caller = callerOf(existing);
  const std::lock_guard lock(mutex_);
  const auto next = live_.lower_bound(existing.base);
  if (next != live_.end() && existing.contains(next->first)) return nullptr;
  if (next != live_.begin() && std::prev(next)->second->contains(existing.base)) return nullptr;
  uint64_t& used = usedBytes_.at(existing.device);
  if (charge(existing) > deviceBytes_ - used) return nullptr;
  const bool isBacked = backing != nullptr;
  std::shared_ptr<const void> kept = std::move(backing);
  if (!isBacked) kept = storage_.pin({existing.base, existing.size});
  existing.id = ++lastId_;
  if (!isBacked || existing.owner == Owner::OtherProcess) record(existing, caller);
  AllocationRef allocation(new Allocation(std::move(existing)),
                           [this, kept = std::move(kept)](const Allocation* dead) {
                             lingeringBytes_ -= charge(*dead);
                             delete dead;
                           });
  used += charge(*allocation);
  live_.emplace_hint(next, allocation->base, allocation);
  return allocation;
}

bool Memory::free(const Allocation& allocation, When when) {
  const report::TraceRef freedAt = callerOf(allocation);
  AllocationRef last;  // its pages go after the lock is released
  const std::lock_guard lock(mutex_);
  const auto entry = live_.find(allocation.base);
  if (entry == live_.end() || entry->second->id != allocation.id) return false;
  last = std::move(entry->second);
  live_.erase(entry);
  usedBytes_[last->device] -= charge(*last);
  lingeringBytes_ += charge(*last);
  if (freed_.size() == kFreedRemembered) freed_.pop_front();
  freed_.emplace_back(*last).block = nullptr;
  if (last->block) last->block->freedAt = freedAt;
  if (when == When::Now) retire(*last);
  return true;
}

void Memory::openToPeers(const Allocation& allocation) {
  if (allocation.block) allocation.block->isOpenToPeers = true;
}

AllocationRef Memory::find(uintptr_t address) const {
  const std::lock_guard lock(mutex_);
  const auto next = live_.upper_bound(address);
  if (next == live_.begin() || !std::prev(next)->second->contains(address)) return nullptr;
  return std::prev(next)->second;
}

std::vector<AllocationRef> Memory::allocations() const {
  const std::lock_guard lock(mutex_);
  std::vector<AllocationRef> all;
  all.reserve(live_.size());
  for (const auto& [base, allocation] : live_) all.push_back(allocation);
  return all;
}

uint64_t Memory::freeBytes(uint32_t device) const {
  const uint64_t available = storage_.freeBytes();
  const std::lock_guard lock(mutex_);
  return std::min(deviceBytes_ - usedBytes_.at(device), available);
}

std::optional<Neighbour> Memory::nearest(uintptr_t address) const {
  const std::lock_guard lock(mutex_);
  const Allocation* best = nullptr;
  bool isFreed = false;
  const auto consider = [&](const Allocation& allocation, bool freed) {
    if (allocation.name.starts_with("__") || allocation.name.starts_with('.')) return;
    if (best && distanceTo(allocation, address) >= distanceTo(*best, address)) return;
    best = &allocation;
    isFreed = freed;
  };
  for (const auto& [base, allocation] : live_) consider(*allocation, false);
  for (auto freed = freed_.rbegin(); freed != freed_.rend(); ++freed) consider(*freed, true);
  if (!best) return std::nullopt;
  return Neighbour{address, *best, isFreed};
}

uint64_t Neighbour::distance() const { return distanceTo(allocation, address); }

std::string Neighbour::describe() const {
  const std::string name = allocation.name.empty() ? "" : " " + demangle(allocation.name);
  return fmt::format("{} the {}-byte {}{} at {:#x}{}", position(allocation, address), allocation.size,
                     noun(allocation), name, allocation.base, isFreed ? ", which was freed" : "");
}

}  // namespace wavetank::runtime
