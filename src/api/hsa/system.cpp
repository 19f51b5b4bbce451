#include "api/hsa/system.h"

#include <atomic>
#include <cerrno>
#include <mutex>

#include "api/hsa/agents.h"
#include "api/hsa/executable.h"
#include "api/hsa/memory.h"
#include "api/hsa/queue.h"
#include "api/hsa/service.h"
#include "runtime/driver_probe.h"
#include "support/options.h"

namespace wavetank::hsa {
namespace {

// From ROCm 6.
enum NewerSystemInfo : uint16_t {
  kMwaitxEnabled = 0x203,
  kDmaBufSupported,
  kVirtualMemorySupported,
  kXnackEnabled,
  kExtensionVersionMajor,
  kExtensionVersionMinor,
};

constexpr uint16_t kLoaderVersionMinor = 3;

std::atomic<uint32_t> users = 0;
std::mutex usersMutex;

[[gnu::constructor]] void prepareForRocminfo() {
  if (std::string_view(program_invocation_short_name) == "rocminfo") runtime::answerDriverProbes();
}

void answerSystem(uint32_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR: return answer.as<uint16_t>(kVersionMajor);
    case HSA_SYSTEM_INFO_VERSION_MINOR: return answer.as<uint16_t>(kVersionMinor);
    case HSA_SYSTEM_INFO_TIMESTAMP: return answer.as<uint64_t>(ticksAt(std::chrono::steady_clock::now()));
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return answer.as<uint64_t>(kTicksPerSecond);
    case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT: return answer.as<uint64_t>(UINT64_MAX);
    case HSA_SYSTEM_INFO_ENDIANNESS: return answer.as<uint32_t>(HSA_ENDIANNESS_LITTLE);
    case HSA_SYSTEM_INFO_MACHINE_MODEL: return answer.as<uint32_t>(HSA_MACHINE_MODEL_LARGE);
    case HSA_SYSTEM_INFO_EXTENSIONS: return answer.as<std::array<uint8_t, 128>>(extensionMask());
    case HSA_AMD_SYSTEM_INFO_BUILD_VERSION: return answer.as<const char*>("wavetank " WAVETANK_VERSION);
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case kMwaitxEnabled:
    case kDmaBufSupported:
    case kVirtualMemorySupported: return answer.as<bool>(false);
    case kXnackEnabled: return answer.as<bool>(core().xnack());
    case kExtensionVersionMajor: return answer.as<uint16_t>(1);
    case kExtensionVersionMinor: return answer.as<uint16_t>(0);
    default: failUnknownAttribute();
  }
}

const char* extensionName(uint16_t extension) {
  switch (extension) {
    case HSA_EXTENSION_FINALIZER: return "HSA_EXTENSION_FINALIZER";
    case HSA_EXTENSION_IMAGES: return "HSA_EXTENSION_IMAGES";
    case HSA_EXTENSION_PERFORMANCE_COUNTERS: return "HSA_EXTENSION_PERFORMANCE_COUNTERS";
    case HSA_EXTENSION_PROFILING_EVENTS: return "HSA_EXTENSION_PROFILING_EVENTS";
    case HSA_EXTENSION_AMD_PROFILER: return "HSA_EXTENSION_AMD_PROFILER";
    case HSA_EXTENSION_AMD_LOADER: return "HSA_EXTENSION_AMD_LOADER";
    case HSA_EXTENSION_AMD_AQLPROFILE: return "HSA_EXTENSION_AMD_AQLPROFILE";
    default: failUnknownAttribute();
  }
}

bool supportsExtension(uint16_t extension, uint16_t major, uint16_t minor) {
  extensionName(extension);
  return extension == HSA_EXTENSION_AMD_LOADER && major == 1 && minor <= kLoaderVersionMinor;
}

void copyExtensionTable(uint16_t extension, uint16_t major, size_t bytes, void* table) {
  expect(table != nullptr, "the table is null");
  if (!supportsExtension(extension, major, 0)) throw Failure(HSA_STATUS_ERROR);
  std::memcpy(table, &loaderTable(), std::min(bytes, sizeof loaderTable()));
}

}  // namespace

bool isInitialized() { return users != 0; }

bool isBeneathHip() { return core().options().layer == Layer::Hsa; }

std::array<uint8_t, 128> extensionMask() {
  std::array<uint8_t, 128> mask{};
  mask[HSA_EXTENSION_AMD_LOADER / 8] = 1 << (HSA_EXTENSION_AMD_LOADER % 8);
  // Or else it would refuse hipMallocPitch. Every image is then too large for the agent.
  if (isBeneathHip()) mask[0] = 1 << HSA_EXTENSION_IMAGES;
  return mask;
}

}  // namespace wavetank::hsa

using namespace wavetank;
using namespace wavetank::hsa;

hsa_status_t hsa_init() {
  if (runtime::hasLostGpus()) {
    runtime::explainLostGpus(__func__);
    return HSA_STATUS_ERROR;
  }
  const wavetank::HiddenFromSanitizer hidden;
  const std::lock_guard lock(usersMutex);
  if (users == INT32_MAX) return HSA_STATUS_ERROR_REFCOUNT_OVERFLOW;
  if (!isBeneathHip()) checks().checkFences();
  ++users;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down() {
  return call(
      [] {
        const std::lock_guard lock(usersMutex);
        if (users == 0 || --users != 0) return;
        global<Service>().dropHandlers();
        destroyAllQueues();
        // Programs use HIP's memory in static destructors, whose order against this call is a matter of luck.
        if (!isBeneathHip()) freeAllMemory();
      },
      givingUp());
}

hsa_status_t hsa_status_string(hsa_status_t status, const char** status_string) {
  const char* text = textOfStatus(status);
  if (!text || !status_string) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *status_string = text;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
  return call([&] { answerSystem(attribute, Answer(value)); });
}

hsa_status_t hsa_extension_get_name(uint16_t extension, const char** name) {
  return call([&] { required(name) = extensionName(extension); });
}

hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t version_major,
                                            uint16_t version_minor, bool* result) {
  return call([&] { required(result) = supportsExtension(extension, version_major, version_minor); });
}

hsa_status_t hsa_system_major_extension_supported(uint16_t extension, uint16_t version_major,
                                                  uint16_t* version_minor, bool* result) {
  return call([&] {
    required(result) = supportsExtension(extension, version_major, 0);
    required(version_minor) = *result ? kLoaderVersionMinor : 0;
  });
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent, uint16_t version_major,
                                           uint16_t version_minor, bool* result) {
  return call([&] {
    required(result) = agentOf(agent).isGpu() && supportsExtension(extension, version_major, version_minor);
  });
}

hsa_status_t hsa_agent_major_extension_supported(uint16_t extension, hsa_agent_t agent,
                                                 uint16_t version_major, uint16_t* version_minor,
                                                 bool* result) {
  return call([&] {
    required(result) = agentOf(agent).isGpu() && supportsExtension(extension, version_major, 0);
    required(version_minor) = *result ? kLoaderVersionMinor : 0;
  });
}

hsa_status_t hsa_system_get_extension_table(uint16_t extension, uint16_t version_major,
                                            uint16_t version_minor, void* table) {
  constexpr std::array kBytes{sizeof(hsa_ven_amd_loader_1_00_pfn_t), sizeof(hsa_ven_amd_loader_1_01_pfn_t),
                              sizeof(hsa_ven_amd_loader_1_02_pfn_t), sizeof(hsa_ven_amd_loader_1_03_pfn_t)};
  return call([&] {
    if (version_minor >= kBytes.size()) throw Failure(HSA_STATUS_ERROR);
    copyExtensionTable(extension, version_major, kBytes[version_minor], table);
  });
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t version_major,
                                                  size_t table_length, void* table) {
  return call([&] { copyExtensionTable(extension, version_major, table_length, table); });
}

// A kernel's fault ends the run with its source line, so there is never an event to hand on.
hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback, void* /*data*/) {
  return call([&] { expect(callback != nullptr, "the callback is null"); });
}

hsa_status_t hsa_amd_profiling_convert_tick_to_system_domain(hsa_agent_t agent, uint64_t agent_tick,
                                                             uint64_t* system_tick) {
  return call([&] {
    gpuOf(agent);
    required(system_tick) = agent_tick;
  });
}
