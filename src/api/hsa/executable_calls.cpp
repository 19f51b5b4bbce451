#include <bit>

#include "api/hsa/executable.h"

namespace wavetank::hsa {
namespace {

// The older interface's name for what a reader is.
using CodeObjects = Handles<CodeSource, HSA_STATUS_ERROR_INVALID_CODE_OBJECT>;

std::shared_ptr<Executable> executableOf(hsa_executable_t handle) {
  return global<Executables>().get(handle.handle);
}

std::shared_ptr<CodeSource> copyCode(const void* start, size_t size) {
  expect(start != nullptr && size != 0, "the code object is null or empty");
  const auto* bytes = static_cast<const std::byte*>(start);
  return std::make_shared<CodeSource>(CodeSource{{bytes, bytes + size}, start});
}

void createExecutable(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
                      hsa_executable_t* handle) {
  expect(profile <= HSA_PROFILE_FULL, "there is no such profile");
  hsa_executable_t& made = required(handle);
  made = {global<Executables>().add(std::make_shared<Executable>(profile, rounding))};
}

// Those of that agent, or with a null one those that are defined for all.
std::vector<hsa_executable_symbol_t> symbolsOf(hsa_executable_t executable, const Agent* agent) {
  std::vector<hsa_executable_symbol_t> symbols = executableOf(executable)->symbols();
  std::erase_if(symbols, [&](auto symbol) { return global<Symbols>().get(symbol.handle)->agent != agent; });
  return symbols;
}

void answerKernel(const Symbol& symbol, hsa_executable_symbol_info_t attribute, Answer answer) {
  if (!symbol.kernel) failUnknownAttribute();
  const isa::Kernel& kernel = *symbol.kernel;
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT: return answer.as<uint64_t>(symbol.address);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
      return answer.as<uint32_t>(std::max(kernel.kernargSize, kernel.descriptor.kernargSize));
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT: return answer.as<uint32_t>(16);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
      return answer.as<uint32_t>(kernel.descriptor.groupSegmentSize);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
      return answer.as<uint32_t>(kernel.descriptor.privateSegmentSize);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK: return answer.as<bool>(kernel.usesDynamicStack);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_CALL_CONVENTION: return answer.as<uint32_t>(0);
    default: failUnknownAttribute();
  }
}

void answerSymbol(const Symbol& symbol, hsa_executable_symbol_info_t attribute, Answer answer) {
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return answer.as<uint32_t>(symbol.kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH: return answer.as<uint32_t>(symbol.name.size());
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME: return answer.text(symbol.name, symbol.name.size());
    case HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME_LENGTH: return answer.as<uint32_t>(0);
    case HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME: return;
    case HSA_EXECUTABLE_SYMBOL_INFO_AGENT:
      return answer.as<hsa_agent_t>(symbol.agent ? symbol.agent->handle() : hsa_agent_t{});
    case HSA_EXECUTABLE_SYMBOL_INFO_LINKAGE: return answer.as<uint32_t>(HSA_SYMBOL_LINKAGE_PROGRAM);
    case HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION: return answer.as<bool>(true);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS: return answer.as<uint64_t>(symbol.address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION:
      return answer.as<uint32_t>(symbol.agent ? HSA_VARIABLE_ALLOCATION_AGENT
                                              : HSA_VARIABLE_ALLOCATION_PROGRAM);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SEGMENT: return answer.as<uint32_t>(HSA_VARIABLE_SEGMENT_GLOBAL);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALIGNMENT:
      return answer.as<uint32_t>(1U << std::min(std::countr_zero(symbol.address), 8));
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: return answer.as<uint32_t>(symbol.size);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST: return answer.as<bool>(false);
    default: answerKernel(symbol, attribute, answer);
  }
}

}  // namespace
}  // namespace wavetank::hsa

using namespace wavetank::hsa;

hsa_status_t hsa_code_object_reader_create_from_file(hsa_file_t file,
                                                     hsa_code_object_reader_t* code_object_reader) {
  return call([&] {
    hsa_code_object_reader_t& made = required(code_object_reader);
    made = readCodeFromFile(file, 0, SIZE_MAX);
  });
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void* code_object, size_t size,
                                                       hsa_code_object_reader_t* code_object_reader) {
  return call([&] {
    hsa_code_object_reader_t& made = required(code_object_reader);
    made = {global<CodeReaders>().add(copyCode(code_object, size))};
  });
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader) {
  return call([&] { global<CodeReaders>().remove(code_object_reader.handle); }, givingUp());
}

hsa_status_t hsa_code_object_deserialize(void* serialized_code_object, size_t serialized_code_object_size,
                                         const char* /*options*/, hsa_code_object_t* code_object) {
  return call([&] {
    hsa_code_object_t& made = required(code_object);
    made = {global<CodeObjects>().add(copyCode(serialized_code_object, serialized_code_object_size))};
  });
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t code_object) {
  return call([&] { global<CodeObjects>().remove(code_object.handle); }, givingUp());
}

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t executable_state,
                                   const char* /*options*/, hsa_executable_t* executable) {
  return call([&] {
    createExecutable(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, executable);
    if (executable_state == HSA_EXECUTABLE_STATE_FROZEN) executableOf(*executable)->freeze();
  });
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t default_float_rounding_mode,
                                       const char* /*options*/, hsa_executable_t* executable) {
  return call([&] { createExecutable(profile, default_float_rounding_mode, executable); });
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  return call([&] { global<Executables>().remove(executable.handle)->unload(); }, givingUp());
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t code_object_reader,
                                                   const char* /*options*/,
                                                   hsa_loaded_code_object_t* loaded_code_object) {
  return call([&] {
    const hsa_loaded_code_object_t loaded =
        executableOf(executable)
            ->load(executable, gpuOf(agent), *global<CodeReaders>().get(code_object_reader.handle));
    if (loaded_code_object) *loaded_code_object = loaded;
  });
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                             hsa_code_object_t code_object, const char* /*options*/) {
  return call([&] {
    executableOf(executable)->load(executable, gpuOf(agent), *global<CodeObjects>().get(code_object.handle));
  });
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char* /*options*/) {
  return call([&] { executableOf(executable)->freeze(); });
}

hsa_status_t hsa_executable_get_info(hsa_executable_t executable, hsa_executable_info_t attribute,
                                     void* value) {
  return call([&] {
    const auto known = executableOf(executable);
    const Answer answer(value);
    switch (attribute) {
      case HSA_EXECUTABLE_INFO_PROFILE: return answer.as<uint32_t>(known->profile());
      case HSA_EXECUTABLE_INFO_STATE:
        return answer.as<uint32_t>(known->isFrozen() ? HSA_EXECUTABLE_STATE_FROZEN
                                                     : HSA_EXECUTABLE_STATE_UNFROZEN);
      case HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE: return answer.as<uint32_t>(known->rounding());
    }
    failUnknownAttribute();
  });
}

hsa_status_t hsa_executable_global_variable_define(hsa_executable_t executable, const char* variable_name,
                                                   void* address) {
  return call([&] { executableOf(executable)->define(nullptr, &required(variable_name), address); });
}

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t executable, hsa_agent_t agent,
                                                         const char* variable_name, void* address) {
  return call([&] { executableOf(executable)->define(&agentOf(agent), &required(variable_name), address); });
}

hsa_status_t hsa_executable_readonly_variable_define(hsa_executable_t executable, hsa_agent_t agent,
                                                     const char* variable_name, void* address) {
  return call([&] { executableOf(executable)->define(&agentOf(agent), &required(variable_name), address); });
}

// What would make it invalid has been refused at its loading.
hsa_status_t hsa_executable_validate_alt(hsa_executable_t executable, const char* /*options*/,
                                         uint32_t* result) {
  return call([&] {
    executableOf(executable);
    required(result) = 0;
  });
}

hsa_status_t hsa_executable_validate(hsa_executable_t executable, uint32_t* result) {
  return hsa_executable_validate_alt(executable, nullptr, result);
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char* symbol_name,
                                               const hsa_agent_t* agent, hsa_executable_symbol_t* symbol) {
  return call([&] {
    required(symbol) =
        executableOf(executable)->findSymbol(&required(symbol_name), agent ? &agentOf(*agent) : nullptr);
  });
}

hsa_status_t hsa_executable_get_symbol(hsa_executable_t executable, const char* /*module_name*/,
                                       const char* symbol_name, hsa_agent_t agent,
                                       int32_t /*call_convention*/, hsa_executable_symbol_t* symbol) {
  return hsa_executable_get_symbol_by_name(executable, symbol_name, agent.handle != 0 ? &agent : nullptr,
                                           symbol);
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
                                            hsa_executable_symbol_info_t attribute, void* value) {
  return call(
      [&] { answerSymbol(*global<Symbols>().get(executable_symbol.handle), attribute, Answer(value)); });
}

hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t exec, hsa_executable_symbol_t symbol, void* data), void* data) {
  return call([&] { return iterate(executableOf(executable)->symbols(), callback, data, executable); });
}

hsa_status_t hsa_executable_iterate_agent_symbols(hsa_executable_t executable, hsa_agent_t agent,
                                                  hsa_status_t (*callback)(hsa_executable_t exec,
                                                                           hsa_agent_t agent,
                                                                           hsa_executable_symbol_t symbol,
                                                                           void* data),
                                                  void* data) {
  return call(
      [&] { return iterate(symbolsOf(executable, &agentOf(agent)), callback, data, executable, agent); });
}

hsa_status_t hsa_executable_iterate_program_symbols(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t exec, hsa_executable_symbol_t symbol, void* data), void* data) {
  return call([&] { return iterate(symbolsOf(executable, nullptr), callback, data, executable); });
}
