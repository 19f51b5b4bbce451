// Instruction sets. Any that a program names gets a handle, but only one is an agent's.
#include <string>

#include "api/hsa/agents.h"
#include "api/hsa/handles.h"

namespace wavetank::hsa {
namespace {

constexpr std::string_view kTriple = "amdgcn-amd-amdhsa--";
constexpr uint64_t kWavefront = 0x4300'0000'0000;

struct Isa {
  std::string name;
};
using Isas = Handles<Isa, HSA_STATUS_ERROR_INVALID_ISA>;

hsa_isa_t isaNamed(const std::string& name) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  for (const auto& [handle, isa] : global<Isas>().all())
    if (isa->name == name) return {handle};
  return {global<Isas>().add(std::make_shared<Isa>(Isa{name}))};
}

// Code that does not name a feature runs with it on or off.
bool runsOn(std::string_view code, std::string_view agent) {
  const auto gpuOf = [](std::string_view name) { return name.substr(0, name.find(':')); };
  for (size_t at = code.find(':'); at != code.npos; at = code.find(':', at + 1))
    if (agent.find(code.substr(at, code.find(':', at + 1) - at)) == agent.npos) return false;
  return gpuOf(code) == gpuOf(agent);
}

void answerIsa(hsa_isa_t handle, hsa_isa_info_t attribute, Answer answer) {
  const std::string name = global<Isas>().get(handle.handle)->name;
  const runtime::GpuModel& gpu = core().gpu();
  switch (attribute) {
    // AMD's runtime counts the terminator, though the header says otherwise.
    case HSA_ISA_INFO_NAME_LENGTH: return answer.as<uint32_t>(name.size() + 1);
    case HSA_ISA_INFO_NAME: return answer.text(name, name.size() + 1);
    case HSA_ISA_INFO_CALL_CONVENTION_COUNT: return answer.as<uint32_t>(1);
    case HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE: return answer.as<uint32_t>(gpu.waveSize);
    case HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT:
      return answer.as<uint32_t>(gpu.simdsPerUnit * gpu.wavesPerSimd);
    case HSA_ISA_INFO_MACHINE_MODELS: return answer.as<std::array<bool, 2>>({false, true});
    case HSA_ISA_INFO_PROFILES: return answer.as<std::array<bool, 2>>({true, false});
    case HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES:
    case HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES:
      return answer.as<std::array<bool, 3>>({false, false, true});
    case HSA_ISA_INFO_FAST_F16_OPERATION: return answer.as<bool>(true);
    default: answerLimit(attribute, answer);
  }
}

}  // namespace

hsa_isa_t gpuIsa() {
  return isaNamed(std::string(kTriple) + runtime::targetId(core().gpu(), core().xnack()));
}

void answerLimit(hsa_isa_info_t attribute, Answer answer) {
  const auto most = static_cast<uint16_t>(core().gpu().maxGroupSize);
  switch (attribute) {
    case HSA_ISA_INFO_WORKGROUP_MAX_DIM: return answer.as<std::array<uint16_t, 3>>({most, most, most});
    case HSA_ISA_INFO_WORKGROUP_MAX_SIZE: return answer.as<uint32_t>(most);
    case HSA_ISA_INFO_GRID_MAX_DIM: return answer.as<hsa_dim3_t>({UINT32_MAX, UINT32_MAX, UINT32_MAX});
    case HSA_ISA_INFO_GRID_MAX_SIZE: return answer.as<uint64_t>(UINT64_MAX);
    case HSA_ISA_INFO_FBARRIER_MAX_SIZE: return answer.as<uint32_t>(32);
    default: failUnknownAttribute();
  }
}

}  // namespace wavetank::hsa

using namespace wavetank::hsa;

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t isa, void* data),
                                    void* data) {
  return call([&] { return iterate(std::vector(agentOf(agent).isGpu() ? 1 : 0, gpuIsa()), callback, data); });
}

hsa_status_t hsa_isa_from_name(const char* name, hsa_isa_t* isa) {
  return call([&] {
    const std::string text = &required(name);
    if (!text.starts_with(kTriple) || !text.substr(kTriple.size()).starts_with("gfx"))
      throw Failure(HSA_STATUS_ERROR_INVALID_ISA_NAME);
    required(isa) = isaNamed(text);
  });
}

hsa_status_t hsa_isa_get_info(hsa_isa_t isa, hsa_isa_info_t attribute, uint32_t index, void* value) {
  return call([&] {
    expect(index == 0, "there is only one call convention", HSA_STATUS_ERROR_INVALID_INDEX);
    answerIsa(isa, attribute, Answer(value));
  });
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void* value) {
  return call([&] { answerIsa(isa, attribute, Answer(value)); });
}

hsa_status_t hsa_isa_compatible(hsa_isa_t code_object_isa, hsa_isa_t agent_isa, bool* result) {
  return call([&] {
    required(result) =
        runsOn(global<Isas>().get(code_object_isa.handle)->name, global<Isas>().get(agent_isa.handle)->name);
  });
}

hsa_status_t hsa_isa_get_exception_policies(hsa_isa_t isa, hsa_profile_t /*profile*/, uint16_t* mask) {
  return call([&] {
    global<Isas>().get(isa.handle);
    required(mask) = 0;
  });
}

hsa_status_t hsa_isa_get_round_method(hsa_isa_t isa, hsa_fp_type_t /*fp_type*/,
                                      hsa_flush_mode_t /*flush_mode*/, hsa_round_method_t* round_method) {
  return call([&] {
    global<Isas>().get(isa.handle);
    required(round_method) = HSA_ROUND_METHOD_SINGLE;
  });
}

hsa_status_t hsa_isa_iterate_wavefronts(hsa_isa_t isa,
                                        hsa_status_t (*callback)(hsa_wavefront_t wavefront, void* data),
                                        void* data) {
  return call([&] {
    global<Isas>().get(isa.handle);
    return iterate(std::array{hsa_wavefront_t{kWavefront}}, callback, data);
  });
}

hsa_status_t hsa_wavefront_get_info(hsa_wavefront_t wavefront, hsa_wavefront_info_t attribute, void* value) {
  return call([&] {
    expect(wavefront.handle == kWavefront, "there is no such wavefront", HSA_STATUS_ERROR_INVALID_WAVEFRONT);
    if (attribute != HSA_WAVEFRONT_INFO_SIZE) failUnknownAttribute();
    Answer(value).as<uint32_t>(core().gpu().waveSize);
  });
}
