#include "api/hsa/agents.h"

#include <fmt/core.h>

#include <ranges>

#include "api/hsa/system.h"

namespace wavetank::hsa {
namespace {

constexpr uint64_t kFirstAgent = 0x4100'0000'0000;
constexpr uint64_t kFirstCache = 0x4200'0000'0000;
constexpr size_t kNameBytes = 64;
constexpr size_t kUuidBytes = 21;
constexpr uint32_t kFirstLevelCacheBytes = 16 << 10;

// From ROCm 5.3 to 6.2.
enum NewerAgentInfo : uint16_t {
  kMemoryAvailable = 0xA015,
  kTimestampFrequency,
  kAsicFamily = 0xA107,
  kMicrocodeVersion,
  kCopyMicrocodeVersion,
  kCopyEngines,
  kLinkCopyEngines,
  kIommuSupport = 0xA110,
  kDies,
  kDriverId,
  kNearestCpu,
  kMemoryProperties,
  kAqlExtensions,
};

std::array<uint32_t, 4> cacheSizes(const Agent& agent) {
  if (!agent.isGpu()) return {};
  return {kFirstLevelCacheBytes, core().gpu().l2CacheBytes};
}

// Of those that are zero for the CPU. False for any other.
bool answerGpuFigure(const Agent& agent, uint32_t attribute, Answer answer) {
  const runtime::GpuModel& gpu = core().gpu();
  const auto figure = [&](uint32_t value) {
    answer.as<uint32_t>(agent.isGpu() ? value : 0);
    return true;
  };
  switch (attribute) {
    case HSA_AGENT_INFO_FEATURE: return figure(HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE: return figure(gpu.waveSize);
    case HSA_AGENT_INFO_QUEUES_MAX: return figure(128);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE: return figure(kLeastQueueSize);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return figure(kMostQueueSize);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY: return figure(gpu.clockMHz);
    case HSA_AMD_AGENT_INFO_BDFID: return figure(agent.isGpu() ? (agent.device->slot() + 1) << 8 : 0);
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH: return figure(gpu.memoryBusBits);
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY: return figure(gpu.memoryClockMHz);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return figure(gpu.simdsPerUnit * gpu.wavesPerSimd);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU: return figure(gpu.simdsPerUnit);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT: return figure(gpu.computeUnits);
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES:
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION:
    case kCopyEngines:
    case kDies: return figure(1);
    // A virtual GPU has none of these.
    case HSA_AMD_AGENT_INFO_CHIP_ID:
    case HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS:
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case kAsicFamily:
    case kMicrocodeVersion:
    case kCopyMicrocodeVersion:
    case kLinkCopyEngines:
    case kIommuSupport: return figure(0);
    default: return false;
  }
}

void answerSize(const Agent& agent, hsa_isa_info_t attribute, size_t bytes, Answer answer) {
  if (agent.isGpu()) return answerLimit(attribute, answer);
  answer.text("", bytes);
}

void answerImages(uint32_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS:
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RD_HANDLES:
    case HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS: return answer.as<uint32_t>(0);
    case HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS: return answer.as<std::array<uint32_t, 2>>({});
    case HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS: return answer.as<std::array<uint32_t, 3>>({});
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES: return answer.as<uint32_t>(isBeneathHip() ? 1 : 0);
    case HSA_EXT_AGENT_INFO_IMAGE_LINEAR_ROW_PITCH_ALIGNMENT: return answer.as<uint32_t>(256);
    default: failUnknownAttribute();
  }
}

void answerAmd(const Agent& agent, uint32_t attribute, Answer answer) {
  // AMD's HIP library writes to them after the host has written to device memory.
  static std::array<uint32_t, 2> flushRegisters;
  const bool isGpu = agent.isGpu();
  switch (attribute) {
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE: return answer.as<uint32_t>(64);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
      return answer.as<uint32_t>(isGpu ? core().gpu().computeUnits : core().threads());
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
    case kDriverId: return answer.as<uint32_t>(isGpu ? agent.device->slot() + 1 : 0);
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return answer.text(isGpu ? core().gpu().productName : "Host CPU", kNameBytes);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH:
      return answer.as<hsa_amd_hdp_flush_t>({&flushRegisters.front(), &flushRegisters.back()});
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES: return answer.as<bool>(false);
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS: return answer.as<bool>(!isGpu);
    case HSA_AMD_AGENT_INFO_UUID:
      return isGpu ? answer.text("GPU-" + agent.device->uniqueId(), kUuidBytes) : answer.text("CPU-XX", 7);
    case kMemoryAvailable:
      return answer.as<uint64_t>(isGpu ? core().memory().freeBytes(agent.device->index()) : 0);
    case kTimestampFrequency: return answer.as<uint64_t>(kTicksPerSecond);
    case kNearestCpu: return answer.as<hsa_agent_t>(agents().front().handle());
    case kMemoryProperties:
    case kAqlExtensions: return answer.as<uint64_t>(0);
    default: answerImages(attribute, answer);
  }
}

void answerAgent(const Agent& agent, uint32_t attribute, Answer answer) {
  if (answerGpuFigure(agent, attribute, answer)) return;
  const bool isGpu = agent.isGpu();
  switch (attribute) {
    case HSA_AGENT_INFO_NAME: return answer.text(isGpu ? core().gpu().target : "Host CPU", kNameBytes);
    case HSA_AGENT_INFO_VENDOR_NAME: return answer.text(isGpu ? "AMD" : "CPU", kNameBytes);
    case HSA_AGENT_INFO_MACHINE_MODEL: return answer.as<uint32_t>(HSA_MACHINE_MODEL_LARGE);
    case HSA_AGENT_INFO_PROFILE: return answer.as<uint32_t>(isGpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
    case HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE:
    case HSA_AGENT_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES:
      return answer.as<uint32_t>(HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
    case HSA_AGENT_INFO_FAST_F16_OPERATION: return answer.as<bool>(isGpu);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
      return answerSize(agent, HSA_ISA_INFO_WORKGROUP_MAX_DIM, 6, answer);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
      return answerSize(agent, HSA_ISA_INFO_WORKGROUP_MAX_SIZE, 4, answer);
    case HSA_AGENT_INFO_GRID_MAX_DIM: return answerSize(agent, HSA_ISA_INFO_GRID_MAX_DIM, 12, answer);
    case HSA_AGENT_INFO_GRID_MAX_SIZE: return answer.as<uint32_t>(isGpu ? UINT32_MAX : 0);
    case HSA_AGENT_INFO_FBARRIER_MAX_SIZE:
      return answerSize(agent, HSA_ISA_INFO_FBARRIER_MAX_SIZE, 4, answer);
    case HSA_AGENT_INFO_QUEUE_TYPE: return answer.as<uint32_t>(HSA_QUEUE_TYPE_MULTI);
    case HSA_AGENT_INFO_NODE: return answer.as<uint32_t>(agent.node);
    case HSA_AGENT_INFO_DEVICE: return answer.as<uint32_t>(isGpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_CACHE_SIZE: return answer.as<std::array<uint32_t, 4>>(cacheSizes(agent));
    case HSA_AGENT_INFO_ISA: return answer.as<hsa_isa_t>(isGpu ? gpuIsa() : hsa_isa_t{});
    case HSA_AGENT_INFO_EXTENSIONS:
      return answer.as<std::array<uint8_t, 128>>(isGpu ? extensionMask() : std::array<uint8_t, 128>{});
    case HSA_AGENT_INFO_VERSION_MAJOR: return answer.as<uint16_t>(kVersionMajor);
    case HSA_AGENT_INFO_VERSION_MINOR: return answer.as<uint16_t>(kVersionMinor);
    default: answerAmd(agent, attribute, answer);
  }
}

}  // namespace

hsa_agent_t Agent::handle() const { return {kFirstAgent + node}; }

std::deque<Agent>& agents() {
  static std::deque<Agent>& all = []() -> std::deque<Agent>& {
    auto& made = *new std::deque<Agent>(1);
    for (runtime::Device* device : core().devicesOfDriver()) {
      made.emplace_back().device = device;
      made.back().node = made.size() - 1;
    }
    return made;
  }();
  return all;
}

Agent& agentOf(hsa_agent_t handle) {
  expect(handle.handle - kFirstAgent < agents().size(), "there is no such agent",
         HSA_STATUS_ERROR_INVALID_AGENT);
  return agents()[handle.handle - kFirstAgent];
}

Agent& gpuOf(hsa_agent_t handle) {
  Agent& agent = agentOf(handle);
  expect(agent.isGpu(), "the agent is not a GPU", HSA_STATUS_ERROR_INVALID_AGENT);
  return agent;
}

const Agent& agentFor(uint32_t device) {
  return *std::ranges::find(agents(), &core().device(device), &Agent::device);
}

void expectAgents(const hsa_agent_t* handles, size_t count) {
  expect(handles != nullptr || count == 0, "the list of agents is null");
  for (const hsa_agent_t handle : std::span(handles, count)) agentOf(handle);
}

}  // namespace wavetank::hsa

using namespace wavetank::hsa;

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent, void* data), void* data) {
  return call([&] { return iterate(agents() | std::views::transform(&Agent::handle), callback, data); });
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* value) {
  return call([&] { answerAgent(agentOf(agent), attribute, Answer(value)); });
}

hsa_status_t hsa_agent_get_exception_policies(hsa_agent_t agent, hsa_profile_t /*profile*/, uint16_t* mask) {
  return call([&] {
    agentOf(agent);
    required(mask) = 0;
  });
}

hsa_status_t hsa_agent_iterate_caches(hsa_agent_t agent,
                                      hsa_status_t (*callback)(hsa_cache_t cache, void* data), void* data) {
  constexpr std::array<hsa_cache_t, 2> kCaches{{{kFirstCache}, {kFirstCache + 1}}};
  return call(
      [&] { return iterate(std::span(kCaches).first(agentOf(agent).isGpu() ? 2 : 0), callback, data); });
}

hsa_status_t hsa_cache_get_info(hsa_cache_t cache, hsa_cache_info_t attribute, void* value) {
  return call([&] {
    const uint64_t index = cache.handle - kFirstCache;
    expect(index < 2, "there is no such cache", HSA_STATUS_ERROR_INVALID_CACHE);
    const std::string name = fmt::format("{} L{}", core().gpu().target, index + 1);
    const Answer answer(value);
    switch (attribute) {
      case HSA_CACHE_INFO_NAME_LENGTH: return answer.as<uint32_t>(name.size());
      case HSA_CACHE_INFO_NAME: return answer.text(name, name.size() + 1);
      case HSA_CACHE_INFO_LEVEL: return answer.as<uint8_t>(index + 1);
      case HSA_CACHE_INFO_SIZE: return answer.as<uint32_t>(cacheSizes(agents().back())[index]);
    }
    failUnknownAttribute();
  });
}

hsa_status_t hsa_amd_coherency_get_type(hsa_agent_t agent, hsa_amd_coherency_type_t* type) {
  return call([&] { required(type) = gpuOf(agent).coherency; });
}

hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t agent, hsa_amd_coherency_type_t type) {
  return call([&] {
    expect(type <= HSA_AMD_COHERENCY_TYPE_NONCOHERENT, "there is no such type");
    gpuOf(agent).coherency = type;
  });
}
