#include "api/hip/pool.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/capture.h"
#include "api/hip/context.h"
#include "api/hip/handles.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

struct Pool {
  uint32_t device = 0;
  std::array<int, 3> reusePolicies{1, 1, 1};
  uint64_t releaseThreshold = 0;
  uint64_t usedBytes = 0;
  uint64_t usedHigh = 0;
  uint64_t reservedBytes = 0;  // what a real pool would hold
  uint64_t reservedHigh = 0;
  uint64_t maxBytes = 0;  // 0 for no limit
  std::deque<std::weak_ptr<const runtime::Allocation>> freeing{};
  std::map<int, hipMemAccessFlags> peerAccess{};
  bool isOpenToPeers = false;  // from the first grant on
};

// The pages of a freed block, which last until its stream gets to the free.
struct Spare {
  std::weak_ptr<Stream> stream;
  std::weak_ptr<const runtime::Allocation> pages;
};

struct Pools {
  Pools() {
    for (int device = 0; device < deviceCount(); ++device) defaults.push_back(create(device));
    current = defaults;
  }

  hipMemPool_t create(uint32_t device) { return handles.add(std::make_shared<Pool>(Pool{device})); }

  std::mutex mutex;  // for these and for every Pool
  HandleTable<hipMemPool_t, Pool> handles{hipErrorInvalidValue};
  std::vector<hipMemPool_t> defaults;
  std::vector<hipMemPool_t> current;
  std::unordered_map<uint64_t, std::shared_ptr<Pool>> poolOfAllocation;
  std::unordered_map<uint64_t, runtime::AllocationRef> borrowedPages;  // by the allocation that took a Spare
  std::deque<Spare> spares;                                            // the latest, oldest first
};

hipError_t badDevice() { return since(6) ? hipErrorInvalidDevice : hipErrorInvalidValue; }

// An entry point whose body is given the locked pools.
template <class Body>
hipError_t poolCall(const Body& body, EntryPoint entry = __builtin_FUNCTION()) {
  return call(
      [&] {
        auto& pools = global<Pools>();
        const std::lock_guard lock(pools.mutex);
        body(pools);
      },
      entry);
}

// A card commits all of a block at once, so a stream that is far behind must use its freed blocks again.
// Elsewhere a new address is better, since it keeps a stale pointer recognisable.
bool reusesBlocks() { return !runtime::Runtime::get().sharesAddresses() && !memory().isChecked(); }

runtime::AllocationRef pagesOf(const runtime::AllocationRef& allocation) {
  auto& pools = global<Pools>();
  const std::lock_guard lock(pools.mutex);
  const auto borrowed = pools.borrowedPages.find(allocation->id);
  return borrowed != pools.borrowedPages.end() ? borrowed->second : allocation;
}

void offerSpare(Spare spare) {
  constexpr size_t kMostSpares = 256;
  auto& pools = global<Pools>();
  const std::lock_guard lock(pools.mutex);
  std::erase_if(pools.spares, [](const Spare& known) { return known.pages.expired(); });
  if (pools.spares.size() == kMostSpares) pools.spares.pop_front();
  pools.spares.push_back(std::move(spare));
}

// Null unless the stream has one that the block would fill at least half of.
runtime::AllocationRef takeSpare(Pools& pools, const Stream& stream, runtime::Allocation wanted) {
  if (pools.spares.empty() || stream.recorder()) return nullptr;
  for (auto spare = pools.spares.begin(); spare != pools.spares.end(); ++spare) {
    const runtime::AllocationRef pages = spare->pages.lock();
    if (!pages || pages->size < wanted.size || pages->size / 2 > wanted.size) continue;
    if (spare->stream.lock().get() != &stream || pages->device != wanted.device) continue;
    pools.spares.erase(spare);
    wanted.base = pages->base;
    runtime::AllocationRef allocation = memory().adopt(std::move(wanted), pages);
    if (allocation) pools.borrowedPages.emplace(allocation->id, pages);
    return allocation;
  }
  return nullptr;
}

runtime::AllocationRef allocateFrom(Pools& pools, hipMemPool_t handle, void** pointer, size_t size,
                                    const Stream& stream) {
  expect(pointer != nullptr);
  if (!since(6)) refuseZeroSize(size);
  const std::shared_ptr<Pool> pool = pools.handles.get(handle);
  *pointer = nullptr;
  if (size == 0) return nullptr;
  expect(pool->maxBytes == 0 || size <= pool->maxBytes - pool->usedBytes, hipErrorOutOfMemory);
  const runtime::Allocation wanted{.size = size, .device = pool->device};
  runtime::AllocationRef allocation = takeSpare(pools, stream, wanted);
  if (!allocation) allocation = allocate(wanted);
  pools.poolOfAllocation.emplace(allocation->id, pool);
  if (pool->isOpenToPeers) runtime::Memory::openToPeers(*allocation);
  pool->usedBytes += size;
  pool->usedHigh = std::max(pool->usedHigh, pool->usedBytes);
  pool->reservedBytes = std::max(pool->reservedBytes, pool->usedBytes);
  pool->reservedHigh = std::max(pool->reservedHigh, pool->reservedBytes);
  *pointer = runtime::pointerTo(allocation->base);
  return allocation;
}

Task capturedAllocation(void** pointer, size_t size, std::optional<hipMemPool_t> pool, const Stream& stream) {
  hipMemAllocNodeParams params{};
  params.poolProps.allocType = hipMemAllocationTypePinned;
  const uint32_t device = pool ? global<Pools>().handles.get(*pool)->device : stream.context().index();
  params.poolProps.location = {hipMemLocationTypeDevice, static_cast<int>(device)};
  params.bytesize = size;
  Task task = allocateTask(params);
  required(pointer) = params.dptr;
  return task;
}

// Without a pool, it takes the current one of the stream's device.
void allocateInStream(void** pointer, size_t size, std::optional<hipMemPool_t> pool, Stream& stream) {
  if (since(6) && size != 0 &&
      captureTask(stream, [&] { return capturedAllocation(pointer, size, pool, stream); }))
    return;
  auto& pools = global<Pools>();
  std::unique_lock lock(pools.mutex);
  runtime::AllocationRef allocation =
      allocateFrom(pools, pool.value_or(pools.current[stream.context().index()]), pointer, size, stream);
  lock.unlock();
  if (!allocation) return checks().zeroSize(false);
  stream.submit(runtime::AllocateCommand{std::move(allocation)});
}

// Blocks whose streams have not got to their frees cannot go yet.
void trim(Pool& pool, uint64_t bytesToKeep) {
  uint64_t busy = pool.usedBytes;
  for (const auto& freed : pool.freeing)
    if (const runtime::AllocationRef block = freed.lock()) busy += block->size;
  pool.reservedBytes = std::min(pool.reservedBytes, std::max(bytesToKeep, busy));
}

void noteFreeing(const runtime::AllocationRef& allocation) {
  auto& pools = global<Pools>();
  const std::lock_guard lock(pools.mutex);
  const auto found = pools.poolOfAllocation.find(allocation->id);
  if (found == pools.poolOfAllocation.end()) return;
  auto& freeing = found->second->freeing;
  while (!freeing.empty() && freeing.front().expired()) freeing.pop_front();
  freeing.push_back(allocation);
}

int* reusePolicy(Pool& pool, hipMemPoolAttr attribute) {
  if (attribute < hipMemPoolReuseFollowEventDependencies ||
      attribute > hipMemPoolReuseAllowInternalDependencies)
    return nullptr;
  return &pool.reusePolicies.at(attribute - hipMemPoolReuseFollowEventDependencies);
}

uint64_t& byteCount(Pool& pool, hipMemPoolAttr attribute) {
  switch (attribute) {
    case hipMemPoolAttrReleaseThreshold: return pool.releaseThreshold;
    case hipMemPoolAttrReservedMemCurrent: trim(pool, pool.releaseThreshold); return pool.reservedBytes;
    case hipMemPoolAttrUsedMemCurrent: return pool.usedBytes;
    case hipMemPoolAttrReservedMemHigh: return pool.reservedHigh;
    case hipMemPoolAttrUsedMemHigh: return pool.usedHigh;
    default: fail(hipErrorInvalidValue);
  }
}

}  // namespace

bool isPooled(const runtime::Allocation& allocation) {
  auto& pools = global<Pools>();
  const std::lock_guard lock(pools.mutex);
  return pools.poolOfAllocation.contains(allocation.id);
}

void leavePool(const runtime::Allocation& allocation) {
  auto& pools = global<Pools>();
  const std::lock_guard lock(pools.mutex);
  if (const auto entry = pools.poolOfAllocation.extract(allocation.id))
    entry.mapped()->usedBytes -= allocation.size;
  pools.borrowedPages.erase(allocation.id);
}

HIP_API hipError_t hipMallocAsync(void** pointer, size_t size, hipStream_t stream) {
  return call(
      [&] { allocateInStream(pointer, size, std::nullopt, *streamFor(stream, hipErrorInvalidHandle)); });
}

HIP_API hipError_t hipMallocFromPoolAsync(void** pointer, size_t size, hipMemPool_t pool,
                                          hipStream_t stream) {
  return call([&] { allocateInStream(pointer, size, pool, *streamFor(stream, hipErrorInvalidHandle)); });
}

// The bytes count as free at once, as they do for a real pool, but their pages last until the stream's turn.
HIP_API hipError_t hipFreeAsync(void* pointer, hipStream_t handle) {
  return call(
      [&] {
        const StreamRef stream = streamFor(handle, hipErrorInvalidHandle);
        if (!pointer && since(7)) return;
        runtime::AllocationRef allocation = allocationToFree(pointer);
        if (isGraphMemory(*allocation) &&
            (captureTask(*stream, [&] { return freeTask(pointer); }) || returnToGraph(*allocation)))
          return;
        if (captureFree(*stream, allocation)) return;
        if (!isPooled(*allocation) && !isGraphMemory(*allocation)) return freeWhenIdle(*allocation);
        if (since(6)) noteFreeing(allocation);
        const Spare spare{stream, pagesOf(allocation)};
        expect(retire(*allocation, runtime::Memory::When::InStreamOrder));
        stream->submit(runtime::ReleaseCommand{std::move(allocation)});
        if (reusesBlocks()) offerSpare(spare);
      },
      givingUp());
}

HIP_API hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device) {
  return poolCall(
      [&](Pools& pools) { required(pool) = pools.defaults[contextFor(device, badDevice()).index()]; });
}

HIP_API hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int device) {
  return poolCall([&](Pools& pools) {
    required(pool) = pools.current[contextFor(device, hipErrorInvalidValue).index()];
  });
}

HIP_API hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool) {
  return poolCall([&](Pools& pools) {
    expect(isDevice(device));
    expect(static_cast<int>(pools.handles.get(pool)->device) == device, badDevice());
    pools.current[device] = pool;
  });
}

HIP_API hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties) {
  return poolCall([&](Pools& pools) {
    expect(pool != nullptr);
    expect(required(properties).allocType == hipMemAllocationTypePinned || !since(6));
    *pool = pools.create(deviceAt(properties->location));
    if (since(6)) pools.handles.get(*pool)->maxBytes = properties->maxSize;
  });
}

HIP_API hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
  return poolCall(
      [&](Pools& pools) {
        const uint32_t device = pools.handles.get(pool)->device;
        expect(pool != pools.defaults[device]);
        pools.handles.remove(pool);
        if (pools.current[device] == pool) pools.current[device] = pools.defaults[device];
      },
      givingUp());
}

HIP_API hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t bytesToKeep) {
  return poolCall([&](Pools& pools) { trim(*pools.handles.get(pool), bytesToKeep); });
}

HIP_API hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  return poolCall([&](Pools& pools) {
    Pool& pool = *pools.handles.get(handle);
    if (const int* policy = reusePolicy(pool, attribute)) {
      required(static_cast<int*>(value)) = *policy;
    } else {
      required(static_cast<uint64_t*>(value)) = byteCount(pool, attribute);
    }
  });
}

HIP_API hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  return poolCall([&](Pools& pools) {
    Pool& pool = *pools.handles.get(handle);
    if (int* policy = reusePolicy(pool, attribute)) {
      *policy = required(static_cast<int*>(value));
      return;
    }
    // A high-water mark can only be reset, and a current size cannot be set at all.
    const uint64_t bytes = required(static_cast<uint64_t*>(value));
    const bool isMark = attribute == hipMemPoolAttrReservedMemHigh || attribute == hipMemPoolAttrUsedMemHigh;
    expect(isMark ? bytes == 0 : attribute == hipMemPoolAttrReleaseThreshold);
    byteCount(pool, attribute) = bytes;
  });
}

HIP_API hipError_t hipMemPoolSetAccess(hipMemPool_t handle, const hipMemAccessDesc* list, size_t count) {
  return poolCall([&](Pools& pools) {
    Pool& pool = *pools.handles.get(handle);
    expect(!list || !since(6) || std::cmp_less_equal(count, deviceCount()), badDevice());
    for (const hipMemAccessDesc& access : std::span(&required(list), count)) {
      expect(access.location.type != hipMemLocationTypeDevice || isDevice(access.location.id), badDevice());
      expect(isAccessFlags(access.flags));
      expect(!since(6) || access.flags != hipMemAccessFlagsProtNone ||
                 std::cmp_not_equal(access.location.id, pool.device),
             badDevice());
      pool.peerAccess[deviceAt(access.location)] = access.flags;
      pool.isOpenToPeers |=
          access.flags != hipMemAccessFlagsProtNone && std::cmp_not_equal(access.location.id, pool.device);
    }
    for (const runtime::AllocationRef& allocation : memory().allocations()) {
      const auto entry = pools.poolOfAllocation.find(allocation->id);
      if (entry != pools.poolOfAllocation.end() && entry->second->isOpenToPeers)
        runtime::Memory::openToPeers(*allocation);
    }
  });
}

HIP_API hipError_t hipMemPoolGetAccess(hipMemAccessFlags* flags, hipMemPool_t handle,
                                       hipMemLocation* location) {
  return poolCall([&](Pools& pools) {
    Pool& pool = *pools.handles.get(handle);
    const int device = deviceAt(required(location));
    required(flags) =
        device == static_cast<int>(pool.device) ? hipMemAccessFlagsProtReadWrite : pool.peerAccess[device];
  });
}

}  // namespace wavetank::hip
