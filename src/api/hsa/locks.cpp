// Locks on the program's own memory may overlap, and the runtime's registered ranges may not. So a lock
// shares the ranges that exist already, and registers the gaps between them.
#include <dlfcn.h>

#include <map>
#include <mutex>

#include "api/hsa/memory.h"
#include "api/hsa/pools.h"
#include "api/hsa/system.h"
#include "runtime/align.h"

namespace wavetank::hsa {
namespace {

// In the top 16 bits. As a double, such a word is a NaN that no arithmetic makes.
constexpr uintptr_t kDisguise = uintptr_t{0x7ff5} << 48;

bool disguisesLocks() {
  static const bool isNeeded =
      isBeneathHip() && dlopen("libamdhip64.so.5", RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  return isNeeded;
}

struct LockedRange {
  runtime::AllocationRef allocation;
  uint32_t locks = 0;
};

struct Locks {
  std::mutex mutex;
  std::map<uintptr_t, LockedRange> ranges;
  std::multimap<uintptr_t, std::vector<uintptr_t>> byPointer;  // the ranges of each lock

  // The first that ends above the address.
  auto rangeFrom(uintptr_t address) {
    const auto next = ranges.upper_bound(address);
    return next != ranges.begin() && std::prev(next)->second.allocation->contains(address) ? std::prev(next)
                                                                                           : next;
  }

  std::vector<runtime::AllocationRef> drop(const std::vector<uintptr_t>& starts) {
    std::vector<runtime::AllocationRef> unused;
    for (const uintptr_t start : starts)
      if (--ranges.at(start).locks == 0)
        unused.push_back(std::move(ranges.extract(start).mapped().allocation));
    return unused;
  }
};

void lockMemory(void* pointer, size_t size, const hsa_agent_t* agents, int count, void** agentPointer) {
  required(agentPointer) = nullptr;
  expect(pointer != nullptr && size != 0 && count >= 0, "the pointer is null, or the size is 0");
  expectAgents(agents, count);
  const uintptr_t start = runtime::addressOf(pointer);
  // The runtime's own memory is within every GPU's reach already.
  const bool isOwn = core().memory().isReserved(start);
  expect(isOwn || runtime::isAccessible(start, size, runtime::Access::Read),
         "some of the range is not mapped");

  Locks& locks = global<Locks>();
  const std::lock_guard lock(locks.mutex);
  std::vector<uintptr_t> held;
  for (uintptr_t at = start; at < start + size && !isOwn;) {
    auto range = locks.rangeFrom(at);
    if (range == locks.ranges.end() || range->first > at) {
      const uintptr_t end = std::min(start + size, range == locks.ranges.end() ? UINTPTR_MAX : range->first);
      runtime::AllocationRef gap =
          core().memory().adopt({.base = at, .size = end - at, .kind = runtime::MemoryKind::Registered});
      if (!gap) {
        for (const runtime::AllocationRef& unused : locks.drop(held)) core().memory().free(*unused);
        reject(HSA_STATUS_ERROR, "another API has registered some of the range");
      }
      range = locks.ranges.emplace(at, LockedRange{std::move(gap)}).first;
    }
    ++range->second.locks;
    held.push_back(range->first);
    at = range->first + range->second.allocation->size;
  }
  locks.byPointer.emplace(start, std::move(held));
  *agentPointer = runtime::pointerTo(disguisesLocks() ? start | kDisguise : start);
}

}  // namespace

bool isLocked(uintptr_t start, size_t bytes) {
  for (uintptr_t at = start; at - start < bytes;) {
    const runtime::AllocationRef range = core().memory().find(at);
    if (!range || range->kind != runtime::MemoryKind::Registered) return false;
    at = range->base + range->size;
  }
  return true;
}

uintptr_t undisguised(uintptr_t address) {
  const uintptr_t plain = address ^ kDisguise;
  return plain >> 48 == 0 && disguisesLocks() && core().memory().find(plain) ? plain : address;
}

void undisguiseAll(std::span<std::byte> arguments) {
  for (uintptr_t word = 0; disguisesLocks() && arguments.size() >= sizeof word;
       arguments = arguments.subspan(sizeof word)) {
    std::memcpy(&word, arguments.data(), sizeof word);
    word = undisguised(word);
    std::memcpy(arguments.data(), &word, sizeof word);
  }
}

void unlockAllMemory() {
  Locks& locks = global<Locks>();
  std::unique_lock lock(locks.mutex);
  locks.byPointer.clear();
  const std::map<uintptr_t, LockedRange> ranges = std::exchange(locks.ranges, {});
  lock.unlock();
  for (const auto& [start, range] : ranges) release(*range.allocation);
}

}  // namespace wavetank::hsa

using namespace wavetank;
using namespace wavetank::hsa;

hsa_status_t hsa_amd_memory_lock(void* host_ptr, size_t size, hsa_agent_t* agents, int num_agent,
                                 void** agent_ptr) {
  return call([&] { lockMemory(host_ptr, size, agents, num_agent, agent_ptr); });
}

hsa_status_t hsa_amd_memory_lock_to_pool(void* host_ptr, size_t size, hsa_agent_t* agents, int num_agent,
                                         hsa_amd_memory_pool_t pool, uint32_t /*flags*/, void** agent_ptr) {
  return call([&] {
    expect(!poolOf(pool.handle, HSA_STATUS_ERROR_INVALID_MEMORY_POOL).owner.isGpu(),
           "the pool is not the host's", HSA_STATUS_ERROR_INVALID_MEMORY_POOL);
    lockMemory(host_ptr, size, agents, num_agent, agent_ptr);
  });
}

hsa_status_t hsa_amd_memory_unlock(void* host_ptr) {
  return call(
      [&] {
        if (!host_ptr) return;
        Locks& locks = global<Locks>();
        const std::lock_guard lock(locks.mutex);
        const auto entry = locks.byPointer.extract(runtime::addressOf(host_ptr));
        expect(!entry.empty(), "no lock starts at the pointer", HSA_STATUS_ERROR);
        for (const runtime::AllocationRef& unused : locks.drop(entry.mapped())) release(*unused);
      },
      givingUp());
}

// These two are only hints, and give a GPU no access.
hsa_status_t hsa_memory_register(void* ptr, size_t size) {
  return call([&] { expect(ptr == nullptr || size != 0, "the size is 0"); });
}

hsa_status_t hsa_memory_deregister(void* /*ptr*/, size_t /*size*/) {
  return call([] {}, givingUp());
}
