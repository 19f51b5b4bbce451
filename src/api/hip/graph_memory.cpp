#include "api/hip/graph_memory.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <span>
#include <utility>

#include "api/hip/allocation.h"
#include "api/hip/context.h"
#include "api/hip/graph.h"
#include "api/hip/handles.h"
#include "runtime/align.h"

namespace wavetank::hip {
namespace {

struct State {
  std::weak_ptr<GraphBlock> holder;
  bool isAllocated = false;
};

struct Account {
  uint64_t used = 0;
  uint64_t usedHigh = 0;
  uint64_t reserved = 0;  // the most that was used since the last trim
  uint64_t reservedHigh = 0;
};

struct GraphMemory {
  std::mutex mutex;
  std::map<uint64_t, State> blocks;      // by the allocation's id
  std::map<uint32_t, Account> accounts;  // by device

  void setAllocated(const runtime::Allocation& allocation, bool isAllocated) {
    const auto found = blocks.find(allocation.id);
    if (found == blocks.end() || std::exchange(found->second.isAllocated, isAllocated) == isAllocated) return;
    Account& account = accounts[allocation.device];
    account.used += isAllocated ? allocation.size : -allocation.size;
    account.usedHigh = std::max(account.usedHigh, account.used);
    account.reserved = std::max(account.reserved, account.used);
    account.reservedHigh = std::max(account.reservedHigh, account.reserved);
  }
};

template <class Body>
auto locked(const Body& body) {
  auto& all = global<GraphMemory>();
  const std::lock_guard lock(all.mutex);
  return body(all);
}

uint64_t& figureOf(Account& account, hipGraphMemAttributeType attribute) {
  switch (attribute) {
    case hipGraphMemAttrUsedMemCurrent: return account.used;
    case hipGraphMemAttrUsedMemHigh: return account.usedHigh;
    case hipGraphMemAttrReservedMemCurrent: return account.reserved;
    case hipGraphMemAttrReservedMemHigh: return account.reservedHigh;
  }
  fail(hipErrorInvalidValue);
}

template <class Body>
hipError_t accountCall(int device, const Body& body, const char* name = __builtin_FUNCTION()) {
  return call(
      [&] {
        const uint32_t index = contextFor(device).index();
        locked([&](GraphMemory& all) { body(all.accounts[index]); });
      },
      name);
}

}  // namespace

GraphBlock::~GraphBlock() {
  const bool isUnused = allocation && locked([&](GraphMemory& all) {
                          const auto found = all.blocks.find(allocation->id);
                          return found != all.blocks.end() && !found->second.isAllocated;
                        });
  if (isUnused) freeAfterGraphLock(allocation);
}

std::shared_ptr<GraphBlock> makeGraphBlock(const hipMemAllocNodeParams& params) {
  expect(params.bytesize != 0 && params.poolProps.allocType == hipMemAllocationTypePinned &&
         (params.accessDescs || params.accessDescCount == 0));
  const int device = deviceAt(params.poolProps.location);
  auto block = std::make_shared<GraphBlock>();
  bool isOpenToPeers = false;
  for (const hipMemAccessDesc& access : std::span(params.accessDescs, params.accessDescCount)) {
    isOpenToPeers |= deviceAt(access.location) != device && access.flags != hipMemAccessFlagsProtNone;
  }
  block->allocation = allocate({.size = params.bytesize, .device = static_cast<uint32_t>(device)});
  if (isOpenToPeers) runtime::Memory::openToPeers(*block->allocation);
  block->params = params;
  block->params.dptr = runtime::pointerTo(block->allocation->base);
  locked([&](GraphMemory& all) { all.blocks.emplace(block->allocation->id, State{block}); });
  return block;
}

std::shared_ptr<GraphBlock> graphBlockToFree(const void* pointer) {
  const runtime::AllocationRef allocation = findAllocation(pointer);
  if (!allocation || allocation->base != runtime::addressOf(pointer) || !isGraphMemory(*allocation))
    reject(hipErrorInvalidValue, "the pointer is not from an allocation node");
  std::shared_ptr<GraphBlock> block = locked([&](GraphMemory& all) {
    std::weak_ptr<GraphBlock>& holder = all.blocks[allocation->id].holder;
    std::shared_ptr<GraphBlock> held = holder.lock();
    if (!held) holder = held = std::make_shared<GraphBlock>();
    held->allocation = allocation;
    return held;
  });
  if (block->hasFreeNode) reject(hipErrorInvalidValue, "another node frees that memory");
  return block;
}

void setAllocated(const GraphBlock& block, bool isAllocated) {
  locked([&](GraphMemory& all) { all.setAllocated(*block.allocation, isAllocated); });
}

bool isGraphMemory(const runtime::Allocation& allocation) {
  return locked([&](GraphMemory& all) { return all.blocks.contains(allocation.id); });
}

bool returnToGraph(const runtime::Allocation& allocation) {
  return locked([&](GraphMemory& all) {
    const auto found = all.blocks.find(allocation.id);
    if (found == all.blocks.end() || found->second.holder.expired()) return false;
    if (!found->second.isAllocated)
      reject(hipErrorInvalidValue, "no launch has allocated the graph's memory, or it has been freed");
    all.setAllocated(allocation, false);
    return true;
  });
}

void leaveGraphMemory(const runtime::Allocation& allocation) {
  locked([&](GraphMemory& all) {
    all.setAllocated(allocation, false);
    all.blocks.erase(allocation.id);
  });
}

HIP_API hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                                 void* value) {
  return accountCall(device, [&](Account& account) {
    required(static_cast<uint64_t*>(value)) = figureOf(account, attribute);
  });
}

// Only a high-water mark can be set, and only to 0.
HIP_API hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                                 void* value) {
  return accountCall(device, [&](Account& account) {
    expect((attribute == hipGraphMemAttrUsedMemHigh || attribute == hipGraphMemAttrReservedMemHigh) &&
           required(static_cast<uint64_t*>(value)) == 0);
    figureOf(account, attribute) = 0;
  });
}

HIP_API hipError_t hipDeviceGraphMemTrim(int device) {
  return accountCall(device, [](Account& account) { account.reserved = account.used; });
}

}  // namespace wavetank::hip
