#include "api/hsa/memory.h"

#include <deque>
#include <map>
#include <mutex>

#include "api/hsa/pools.h"
#include "runtime/align.h"
#include "runtime/host_wait.h"
#include "runtime/sharing.h"
#include "support/error.h"

namespace wavetank::hsa {
namespace {

using runtime::AllocationRef;
using runtime::MemoryKind;

// What HSA knows of an allocation beyond the runtime's record.
struct Notes {
  AllocationRef allocation;
  uint32_t globalFlags = 0;
  void* userData = nullptr;
  uint64_t allowedNodes = 0;  // a bit for each GPU
  std::vector<std::pair<hsa_amd_deallocation_callback_t, void*>> callbacks{};
};

struct Allocations {
  std::mutex mutex;
  std::map<uintptr_t, Notes> notes;
  // Under `check`: freed ones, each with the work that must be able to run on and be found out.
  std::deque<std::pair<AllocationRef, std::vector<runtime::Point>>> lingering;
};

// SharedHandle is too large for HSA's.
struct IpcHandle {
  int32_t process;
  int32_t descriptor;
  uint64_t inode;
  uint64_t offset;
  uint64_t size;
};

uint64_t bitOf(const Agent& agent) { return agent.isGpu() ? uint64_t{1} << (agent.node - 1) : 0; }

void* list(AllocationRef allocation, uint32_t globalFlags) {
  const uintptr_t base = allocation->base;
  const std::lock_guard lock(global<Allocations>().mutex);
  global<Allocations>().notes[base] = {std::move(allocation), globalFlags};
  return runtime::pointerTo(base);
}

// Another API's allocations have none.
template <class Use>
bool withNotes(const void* pointer, const Use& use) {
  const AllocationRef allocation = core().memory().find(runtime::addressOf(pointer));
  Allocations& all = global<Allocations>();
  const std::lock_guard lock(all.mutex);
  const auto found = allocation ? all.notes.find(allocation->base) : all.notes.end();
  if (found != all.notes.end()) use(found->second);
  return found != all.notes.end();
}

void allocateFrom(const Pool& pool, size_t size, void** pointer) {
  required(pointer) = nullptr;
  if (size == 0) {
    checks().zeroSize(true);
    throw Failure(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
  expect(pool.kind != Pool::Kind::Local, "nothing can be allocated in group memory",
         HSA_STATUS_ERROR_INVALID_ALLOCATION);
  const runtime::Device* device = pool.owner.device;
  AllocationRef allocation =
      core().memory().allocate({.size = size,
                                .kind = device ? MemoryKind::Device : MemoryKind::Pinned,
                                .device = device ? device->index() : 0},
                               runtime::kPageSize);
  if (!allocation) {
    checks().outOfMemory();
    throw Failure(size > pool.bytes() ? HSA_STATUS_ERROR_INVALID_ALLOCATION
                                      : HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  }
  *pointer = list(std::move(allocation), pool.globalFlags());
}

void freeAt(void* pointer, runtime::Owner owner) {
  if (!pointer) return;
  Allocations& all = global<Allocations>();
  std::unique_lock lock(all.mutex);
  const auto found = all.notes.find(runtime::addressOf(pointer));
  if (found == all.notes.end() || found->second.allocation->owner != owner) {
    lock.unlock();
    checks().invalidFree(runtime::addressOf(pointer));
    throw Failure(HSA_STATUS_ERROR_INVALID_ALLOCATION);
  }
  const Notes notes = std::move(all.notes.extract(found).mapped());
  lock.unlock();
  for (const auto& [callback, data] : notes.callbacks) callback(pointer, data);
  release(*notes.allocation);
}

void keepWhileInUse(AllocationRef allocation) {
  std::vector<runtime::Point> work;
  for (uint32_t device = 0; device < core().deviceCount(); ++device)
    std::ranges::move(core().device(device).unfinishedWork(), std::back_inserter(work));
  Allocations& all = global<Allocations>();
  const std::lock_guard lock(all.mutex);
  all.lingering.emplace_back(std::move(allocation), std::move(work));
  while (!all.lingering.empty() &&
         std::ranges::all_of(all.lingering.front().second, &runtime::Point::reached))
    all.lingering.pop_front();
}

template <class Body>
hsa_status_t sharingCall(const Body& body, const char* name = __builtin_FUNCTION()) {
  return call(
      [&] {
        if (!core().sharesAddresses()) failUnsupported("sharing a card's memory between processes");
        try {
          body();
        } catch (const Error& error) {
          rejectLoudly(HSA_STATUS_ERROR_INVALID_ARGUMENT, error.what());
        }
      },
      name);
}

// Also gives the GPUs that may use it.
hsa_amd_pointer_info_t describePointer(const void* pointer, uint64_t& nodes) {
  hsa_amd_pointer_info_t info{};
  const AllocationRef allocation = core().memory().find(runtime::addressOf(pointer));
  if (!allocation) return info;
  const bool isOnDevice = allocation->kind == MemoryKind::Device;
  const Agent& owner = isOnDevice ? agentFor(allocation->device) : agents().front();
  info.type = allocation->kind == MemoryKind::Registered          ? HSA_EXT_POINTER_TYPE_LOCKED
              : allocation->owner == runtime::Owner::OtherProcess ? HSA_EXT_POINTER_TYPE_IPC
                                                                  : HSA_EXT_POINTER_TYPE_HSA;
  info.agentBaseAddress = runtime::pointerTo(allocation->base);
  info.hostBaseAddress = isOnDevice ? nullptr : info.agentBaseAddress;
  info.sizeInBytes = allocation->size;
  info.agentOwner = owner.handle();
  info.global_flags =
      isOnDevice ? HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED : HSA_REGION_GLOBAL_FLAG_FINE_GRAINED;
  nodes = isOnDevice ? bitOf(owner) : UINT64_MAX;
  withNotes(pointer, [&](const Notes& notes) {
    info.userData = notes.userData;
    info.global_flags = notes.globalFlags;
    nodes |= notes.allowedNodes;
  });
  return info;
}

}  // namespace

bool release(const runtime::Allocation& allocation) {
  if (checks().isOn()) keepWhileInUse(core().memory().find(allocation.base));
  if (!core().memory().free(allocation)) return false;
  runtime::hostFrees(allocation, runningCall);
  return true;
}

void freeAllMemory() {
  unlockAllMemory();
  std::unique_lock lock(global<Allocations>().mutex);
  const std::map<uintptr_t, Notes> all = std::exchange(global<Allocations>().notes, {});
  lock.unlock();
  for (const auto& [base, notes] : all) release(*notes.allocation);
}

}  // namespace wavetank::hsa

using namespace wavetank;
using namespace wavetank::hsa;

hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void** ptr) {
  return call([&] { allocateFrom(poolOf(region.handle, HSA_STATUS_ERROR_INVALID_REGION), size, ptr); });
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size, uint32_t /*flags*/,
                                          void** ptr) {
  return call(
      [&] { allocateFrom(poolOf(memory_pool.handle, HSA_STATUS_ERROR_INVALID_MEMORY_POOL), size, ptr); });
}

hsa_status_t hsa_memory_free(void* ptr) {
  return call([&] { freeAt(ptr, runtime::Owner::Program); }, givingUp());
}

hsa_status_t hsa_amd_memory_pool_free(void* ptr) {
  return call([&] { freeAt(ptr, runtime::Owner::Program); }, givingUp());
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t* agents,
                                         const uint32_t* flags, const void* ptr) {
  return call([&] {
    expect(num_agents != 0 && flags == nullptr, "there are no agents, or the flags are not null");
    expectAgents(agents, num_agents);
    const runtime::AllocationRef allocation = core().memory().find(runtime::addressOf(ptr));
    expect(allocation != nullptr, "the pointer is in no live allocation");
    uint64_t nodes = 0;
    for (const hsa_agent_t agent : std::span(agents, num_agents)) nodes |= bitOf(agentOf(agent));
    if (allocation->kind == runtime::MemoryKind::Device &&
        (nodes & ~bitOf(agentFor(allocation->device))) != 0)
      runtime::Memory::openToPeers(*allocation);
    withNotes(ptr, [&](Notes& notes) { notes.allowedNodes = nodes; });
  });
}

// As in AMD's runtime, coarse-grained memory needs no owner.
hsa_status_t hsa_memory_assign_agent(void* ptr, hsa_agent_t agent, hsa_access_permission_t access) {
  return call([&] {
    agentOf(agent);
    expect(ptr != nullptr && access >= HSA_ACCESS_PERMISSION_RO && access <= HSA_ACCESS_PERMISSION_RW,
           "the pointer is null, or there is no such permission");
  });
}

hsa_status_t hsa_amd_pointer_info(const void* ptr, hsa_amd_pointer_info_t* info, void* (*alloc)(size_t),
                                  uint32_t* num_agents_accessible, hsa_agent_t** accessible) {
  return call([&] {
    expect(ptr != nullptr && required(info).size != 0, "the pointer is null, or the structure's size is 0");
    uint64_t nodes = 0;
    hsa_amd_pointer_info_t found = describePointer(ptr, nodes);
    found.size = std::min<uint32_t>(info->size, sizeof found);
    std::memcpy(info, &found, found.size);
    if (!alloc || !num_agents_accessible || !accessible) return;
    std::vector<hsa_agent_t> users;
    for (const Agent& agent : agents())
      if (agent.isGpu() ? (nodes & bitOf(agent)) != 0 : found.hostBaseAddress != nullptr)
        users.push_back(agent.handle());
    *num_agents_accessible = users.size();
    *accessible = static_cast<hsa_agent_t*>(alloc(users.size() * sizeof(hsa_agent_t)));
    if (!*accessible && !users.empty()) throw Failure(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    std::ranges::copy(users, *accessible);
  });
}

hsa_status_t hsa_amd_pointer_info_set_userdata(const void* ptr, void* userdata) {
  return call([&] {
    expect(withNotes(ptr, [&](Notes& notes) { notes.userData = userdata; }),
           "the pointer is in no live allocation");
  });
}

hsa_status_t hsa_amd_register_deallocation_callback(void* ptr, hsa_amd_deallocation_callback_t callback,
                                                    void* user_data) {
  return call([&] {
    expect(callback != nullptr, "the callback is null");
    expect(withNotes(ptr, [&](Notes& notes) { notes.callbacks.emplace_back(callback, user_data); }),
           "the pointer is in no live allocation", HSA_STATUS_ERROR_INVALID_ALLOCATION);
  });
}

hsa_status_t hsa_amd_deregister_deallocation_callback(void* ptr, hsa_amd_deallocation_callback_t callback) {
  return call(
      [&] {
        size_t removed = 0;
        withNotes(ptr, [&](Notes& notes) {
          removed =
              std::erase_if(notes.callbacks, [&](const auto& entry) { return entry.first == callback; });
        });
        expect(removed != 0, "that callback is not registered there");
      },
      givingUp());
}

hsa_status_t hsa_amd_ipc_memory_create(void* ptr, size_t len, hsa_amd_ipc_memory_t* handle) {
  return sharingCall([&] {
    const runtime::AllocationRef allocation = core().memory().find(runtime::addressOf(ptr));
    expect(allocation && allocation->base == runtime::addressOf(ptr) && len != 0,
           "that is not the start of a live allocation");
    const runtime::SharedHandle shared = runtime::exportMemory(*allocation);
    required(handle) = std::bit_cast<hsa_amd_ipc_memory_t>(IpcHandle{
        shared.process, static_cast<int32_t>(shared.descriptor), shared.inode, shared.offset, shared.size});
  });
}

hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t* handle, size_t /*len*/,
                                       uint32_t num_agents, const hsa_agent_t* mapping_agents,
                                       void** mapped_ptr) {
  return sharingCall([&] {
    expectAgents(mapping_agents, num_agents);
    const auto [process, descriptor, inode, offset, size] = std::bit_cast<IpcHandle>(required(handle));
    void*& mapped = required(mapped_ptr);
    const runtime::AllocationRef allocation = runtime::importMemory(
        {runtime::SharedHandle::Kind::Memory, process, descriptor, inode, offset, size}, 0);
    runtime::Memory::openToPeers(*allocation);
    mapped = list(allocation, HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED);
  });
}

hsa_status_t hsa_amd_ipc_memory_detach(void* mapped_ptr) {
  return call([&] { freeAt(&required(static_cast<char*>(mapped_ptr)), runtime::Owner::OtherProcess); },
              givingUp());
}
