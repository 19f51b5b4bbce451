#include "api/hsa/pools.h"

#include <unistd.h>

#include <vector>

#include "runtime/align.h"

namespace wavetank::hsa {
namespace {

constexpr uint64_t kFirstPool = 0x4400'0000'0000;
constexpr uint64_t kKindsOfPool = 4;

// From ROCm 5.5 and 6.0.
enum NewerPoolInfo : uint8_t { kLocation = 17, kRecommendedGranule };

std::vector<Pool> poolsOf(const Agent& agent) {
  using enum Pool::Kind;
  if (agent.isGpu()) return {{agent, CoarseGrained}, {agent, FineGrained}, {agent, Local}};
  return {{agent, FineGrained}, {agent, Arguments}, {agent, CoarseGrained}};
}

template <class Handle>
std::vector<Handle> handlesOf(std::initializer_list<const Agent*> owners) {
  std::vector<Handle> handles;
  for (const Agent* owner : owners)
    for (const Pool& pool : poolsOf(*owner)) handles.push_back({pool.handle()});
  return handles;
}

// The two enumerations agree on these attributes.
void answerPool(const Pool& pool, uint32_t attribute, Answer answer) {
  const bool isGlobal = pool.kind != Pool::Kind::Local;
  switch (attribute) {
    case HSA_REGION_INFO_SEGMENT:
      return answer.as<uint32_t>(isGlobal ? HSA_REGION_SEGMENT_GLOBAL : HSA_REGION_SEGMENT_GROUP);
    case HSA_REGION_INFO_GLOBAL_FLAGS: return answer.as<uint32_t>(pool.globalFlags());
    case HSA_REGION_INFO_SIZE: return answer.as<size_t>(pool.bytes());
    case HSA_REGION_INFO_ALLOC_MAX_SIZE:
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE: return answer.as<size_t>(isGlobal ? pool.bytes() : 0);
    case HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED: return answer.as<bool>(isGlobal);
    case HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT:
    case kRecommendedGranule: return answer.as<size_t>(isGlobal ? runtime::kPageSize : 0);
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
    case HSA_AMD_REGION_INFO_HOST_ACCESSIBLE: return answer.as<bool>(!pool.owner.isGpu());
    case kLocation: return answer.as<uint32_t>(pool.owner.isGpu() ? 1 : 0);
    case HSA_AMD_REGION_INFO_BASE: return answer.as<void*>(nullptr);
    case HSA_AMD_REGION_INFO_BUS_WIDTH: return answer.as<uint32_t>(core().gpu().memoryBusBits);
    case HSA_AMD_REGION_INFO_MAX_CLOCK_FREQUENCY: return answer.as<uint32_t>(core().gpu().memoryClockMHz);
    default: failUnknownAttribute();
  }
}

hsa_amd_memory_pool_access_t accessOf(const Agent& agent, const Pool& pool) {
  if (&agent == &pool.owner) return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  if (!agent.isGpu() || pool.kind == Pool::Kind::Local) return HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  return HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
}

hsa_amd_memory_pool_link_info_t linkTo(const Pool& pool) {
  hsa_amd_memory_pool_link_info_t link{};
  link.atomic_support_32bit = link.atomic_support_64bit = link.coherent_support = true;
  link.link_type = pool.owner.isGpu() ? HSA_AMD_LINK_INFO_TYPE_XGMI : HSA_AMD_LINK_INFO_TYPE_PCIE;
  link.numa_distance = pool.owner.isGpu() ? 15 : 20;
  return link;
}

}  // namespace

uint64_t Pool::handle() const { return kFirstPool + owner.node * kKindsOfPool + static_cast<uint64_t>(kind); }

uint32_t Pool::globalFlags() const {
  switch (kind) {
    case Kind::FineGrained: return HSA_REGION_GLOBAL_FLAG_FINE_GRAINED;
    case Kind::Arguments: return HSA_REGION_GLOBAL_FLAG_FINE_GRAINED | HSA_REGION_GLOBAL_FLAG_KERNARG;
    case Kind::CoarseGrained: return HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED;
    case Kind::Local: break;
  }
  return 0;
}

uint64_t Pool::bytes() const {
  if (kind == Kind::Local) return core().gpu().localBytes;
  return owner.isGpu() ? core().memory().deviceBytes() : sysconf(_SC_PHYS_PAGES) * runtime::kPageSize;
}

Pool poolOf(uint64_t handle, uint32_t invalid) {
  if (const uint64_t node = (handle - kFirstPool) / kKindsOfPool; node < agents().size()) {
    for (const Pool& pool : poolsOf(agents()[node]))
      if (pool.handle() == handle) return pool;
  }
  reject(invalid, "there is no such pool or region");
}

}  // namespace wavetank::hsa

using namespace wavetank::hsa;

hsa_status_t hsa_agent_iterate_regions(hsa_agent_t agent,
                                       hsa_status_t (*callback)(hsa_region_t region, void* data),
                                       void* data) {
  return call([&] {
    const Agent* own = &agentOf(agent);
    const Agent* cpu = &agents().front();
    return iterate(own == cpu ? handlesOf<hsa_region_t>({cpu}) : handlesOf<hsa_region_t>({own, cpu}),
                   callback, data);
  });
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t memory_pool, void* data), void* data) {
  return call([&] { return iterate(handlesOf<hsa_amd_memory_pool_t>({&agentOf(agent)}), callback, data); });
}

hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void* value) {
  return call(
      [&] { answerPool(poolOf(region.handle, HSA_STATUS_ERROR_INVALID_REGION), attribute, Answer(value)); });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                          hsa_amd_memory_pool_info_t attribute, void* value) {
  return call([&] {
    answerPool(poolOf(memory_pool.handle, HSA_STATUS_ERROR_INVALID_MEMORY_POOL), attribute, Answer(value));
  });
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t memory_pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void* value) {
  return call([&] {
    const Pool pool = poolOf(memory_pool.handle, HSA_STATUS_ERROR_INVALID_MEMORY_POOL);
    const hsa_amd_memory_pool_access_t access = accessOf(agentOf(agent), pool);
    const bool isLinked = access == HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
    const Answer answer(value);
    switch (attribute) {
      case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS: return answer.as<uint32_t>(access);
      case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS: return answer.as<uint32_t>(isLinked ? 1 : 0);
      case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
        // It has an entry for each hop.
        if (isLinked) answer.as<hsa_amd_memory_pool_link_info_t>(linkTo(pool));
        return;
    }
    failUnknownAttribute();
  });
}

hsa_status_t hsa_amd_memory_pool_can_migrate(hsa_amd_memory_pool_t src_memory_pool,
                                             hsa_amd_memory_pool_t dst_memory_pool, bool* result) {
  return call([&] {
    for (const hsa_amd_memory_pool_t pool : {src_memory_pool, dst_memory_pool})
      poolOf(pool.handle, HSA_STATUS_ERROR_INVALID_MEMORY_POOL);
    required(result) = false;
  });
}
