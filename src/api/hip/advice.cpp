#include "api/hip/advice.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "api/hip/allocation.h"
#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/handles.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

struct Advice {
  bool readMostly = false;
  bool coarseGrain = false;
  int preferredLocation = hipInvalidDeviceId;
  int lastPrefetch = hipInvalidDeviceId;
  std::set<int> accessedBy{};
};

class AdviceTable {
 public:
  // Calls `visit` with the advice of each run of the pages that the range touches.
  template <class Visit>
  void forRange(const void* pointer, size_t bytes, const Visit& visit) {
    expect(bytes != 0);
    const runtime::AllocationRef allocation = allocationHolding(pointer, bytes);
    const uintptr_t address = runtime::addressOf(pointer);
    const std::lock_guard lock(mutex_);
    Runs& runs = allocations_[allocation->id];
    runs.try_emplace(0, Advice{.coarseGrain = allocation->kind == runtime::MemoryKind::Device ||
                                              (allocation->flags & hipHostMallocNonCoherent) != 0});
    const auto first = split(runs, runtime::alignDown(address, runtime::kPageSize));
    const auto end = split(runs, runtime::alignUp(address + bytes, runtime::kPageSize));
    for (auto run = first; run != end; ++run) visit(run->second);
  }

  void forget(const runtime::Allocation& allocation) {
    const std::lock_guard lock(mutex_);
    allocations_.erase(allocation.id);
    syncing_.erase(allocation.id);
  }

  void setSyncing(const runtime::Allocation& allocation, bool syncs) {
    const std::lock_guard lock(mutex_);
    syncing_.erase(allocation.id);
    if (syncs) syncing_.insert(allocation.id);
  }

  bool isSyncing(const runtime::Allocation& allocation) {
    const std::lock_guard lock(mutex_);
    return syncing_.contains(allocation.id);
  }

 private:
  using Runs = std::map<uintptr_t, Advice>;  // each holds up to the next

  static Runs::iterator split(Runs& runs, uintptr_t address) {
    return runs.try_emplace(address, std::prev(runs.upper_bound(address))->second).first;
  }

  std::mutex mutex_;
  std::unordered_map<uint64_t, Runs> allocations_;
  std::unordered_set<uint64_t> syncing_;
};

void apply(Advice& advice, hipMemoryAdvise change, int device) {
  switch (change) {
    case hipMemAdviseSetReadMostly: advice.readMostly = true; return;
    case hipMemAdviseUnsetReadMostly: advice.readMostly = false; return;
    case hipMemAdviseSetPreferredLocation: advice.preferredLocation = device; return;
    case hipMemAdviseUnsetPreferredLocation: advice.preferredLocation = hipInvalidDeviceId; return;
    case hipMemAdviseSetAccessedBy: advice.accessedBy.insert(device); return;
    case hipMemAdviseUnsetAccessedBy: advice.accessedBy.erase(device); return;
    case hipMemAdviseSetCoarseGrain: advice.coarseGrain = true; return;
    case hipMemAdviseUnsetCoarseGrain: advice.coarseGrain = false; return;
  }
  fail(hipErrorInvalidValue);
}

template <class Field>
int commonValue(const std::vector<Advice>& runs, Field Advice::* field, int ifMixed) {
  const bool same =
      std::ranges::all_of(runs, [&](const Advice& run) { return run.*field == runs[0].*field; });
  return same ? runs[0].*field : ifMixed;
}

void listAccessors(const std::vector<Advice>& runs, std::span<int> answer) {
  std::vector<int> devices;
  for (int device = hipCpuDeviceId; device < deviceCount(); ++device)
    if (std::ranges::all_of(runs, [&](const Advice& run) { return run.accessedBy.contains(device); }))
      devices.push_back(device);
  devices.resize(answer.size(), hipInvalidDeviceId);
  std::ranges::copy(devices, answer.begin());
}

void getRangeAttribute(void* data, size_t size, hipMemRangeAttribute attribute, const void* pointer,
                       size_t bytes) {
  expect(data && size != 0 && size % sizeof(int) == 0);
  const std::span answer(static_cast<int*>(data), size / sizeof(int));
  const runtime::MemoryKind kind = allocationHolding(pointer)->kind;
  const bool canMove = kind == runtime::MemoryKind::Managed || kind == runtime::MemoryKind::Registered;
  if (!canMove && (since(6) || kind == runtime::MemoryKind::Pinned) &&
      attribute != hipMemRangeAttributeCoherencyMode)
    reject(hipErrorInvalidValue, "that is not managed memory");
  std::vector<Advice> runs;
  global<AdviceTable>().forRange(pointer, bytes, [&](const Advice& run) { runs.push_back(run); });
  expect(answer.size() == 1 || attribute == hipMemRangeAttributeAccessedBy);
  switch (attribute) {
    case hipMemRangeAttributeAccessedBy: return listAccessors(runs, answer);
    case hipMemRangeAttributeReadMostly: answer[0] = commonValue(runs, &Advice::readMostly, 0); return;
    case hipMemRangeAttributePreferredLocation:
      answer[0] = commonValue(runs, &Advice::preferredLocation, hipInvalidDeviceId);
      return;
    case hipMemRangeAttributeLastPrefetchLocation:
      answer[0] = commonValue(runs, &Advice::lastPrefetch, hipInvalidDeviceId);
      return;
    case hipMemRangeAttributeCoherencyMode:
      static_assert(hipMemRangeCoherencyModeFineGrain == 0 && hipMemRangeCoherencyModeCoarseGrain == 1);
      answer[0] = commonValue(runs, &Advice::coarseGrain, hipMemRangeCoherencyModeIndeterminate);
      return;
  }
  fail(hipErrorInvalidValue);
}

void advise(const void* pointer, size_t bytes, hipMemoryAdvise change, int device) {
  const bool ignoresDevice =
      since(6) && (change == hipMemAdviseSetReadMostly || change == hipMemAdviseUnsetReadMostly);
  expect(ignoresDevice || device == hipCpuDeviceId || isDevice(device));
  if (since(6) && allocationHolding(pointer)->kind == runtime::MemoryKind::Device)
    reject(hipErrorInvalidValue, "device memory takes no advice");
  global<AdviceTable>().forRange(pointer, bytes, [&](Advice& run) { apply(run, change, device); });
}

void prefetch(const void* pointer, size_t bytes, int device, hipStream_t handle) {
  const StreamRef stream = streamFor(handle);
  global<AdviceTable>().forRange(pointer, bytes, [&](Advice& run) {
    expect(device == hipCpuDeviceId || isDevice(device), hipErrorInvalidDevice);
    run.lastPrefetch = device;
  });
  stream->submit(runtime::MarkerCommand{});  // on the null stream it still orders other work
}

int processorAt(const hipMemLocation& location) {
  expect(location.type >= hipMemLocationTypeDevice && location.type <= hipMemLocationTypeHostNumaCurrent);
  return location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
}

}  // namespace

bool syncsOperations(const runtime::Allocation& allocation) {
  return global<AdviceTable>().isSyncing(allocation);
}

void forgetAdvice(const runtime::Allocation& allocation) { global<AdviceTable>().forget(allocation); }

HIP_API hipError_t hipMemAdvise(const void* pointer, size_t bytes, hipMemoryAdvise change, int device) {
  return call([&] { advise(pointer, bytes, change, device); });
}

HIP_API hipError_t hipMemAdvise_v2(const void* pointer, size_t bytes, hipMemoryAdvise change,
                                   hipMemLocation location) {
  return call([&] { advise(pointer, bytes, change, processorAt(location)); });
}

HIP_API hipError_t hipMemPrefetchAsync(const void* pointer, size_t bytes, int device, hipStream_t stream) {
  return call([&] { prefetch(pointer, bytes, device, stream); });
}

HIP_API hipError_t hipMemPrefetchAsync_v2(const void* pointer, size_t bytes, hipMemLocation location,
                                          unsigned flags, hipStream_t stream) {
  return call([&] {
    expect(flags == 0);
    prefetch(pointer, bytes, processorAt(location), stream);
  });
}

HIP_API hipError_t hipPointerSetAttribute(const void* value, hipPointer_attribute attribute,
                                          hipDeviceptr_t pointer) {
  return call([&] {
    expect(value && pointer && attribute == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    const runtime::AllocationRef allocation = findAllocation(pointer);
    expect(allocation != nullptr, hipErrorInvalidDevicePointer);
    global<AdviceTable>().setSyncing(*allocation, *static_cast<const unsigned*>(value) != 0);
  });
}

HIP_API hipError_t hipMemRangeGetAttribute(void* data, size_t size, hipMemRangeAttribute attribute,
                                           const void* pointer, size_t bytes) {
  return call([&] { getRangeAttribute(data, size, attribute, pointer, bytes); });
}

HIP_API hipError_t hipMemRangeGetAttributes(void** data, size_t* sizes, hipMemRangeAttribute* attributes,
                                            size_t count, const void* pointer, size_t bytes) {
  return call([&] {
    expect(data && sizes && attributes && count != 0);
    for (size_t i = 0; i < count; ++i) getRangeAttribute(data[i], sizes[i], attributes[i], pointer, bytes);
  });
}

// The host and every stream can use managed memory at all times, whatever it is attached to.
HIP_API hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* pointer, size_t /*length*/,
                                           unsigned flags) {
  return call([&] {
    streamFor(stream);
    expect(pointer && (flags == hipMemAttachGlobal || flags == hipMemAttachHost ||
                       (flags == hipMemAttachSingle && stream)));
  });
}

}  // namespace wavetank::hip
