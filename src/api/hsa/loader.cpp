// AMD's loader extension, which programs reach through a table.
#include <fmt/core.h>
#include <unistd.h>

#include <ranges>

#include "api/hsa/executable.h"
#include "runtime/align.h"

namespace wavetank::hsa {
namespace {

std::shared_ptr<LoadedCode> codeHolding(const void* address) {
  for (const auto& [handle, code] : global<LoadedCodes>().all())
    if (code->contains(runtime::addressOf(address))) return code;
  throw Failure(HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

hsa_status_t queryHostAddress(const void* deviceAddress, const void** hostAddress) {
  const auto body = [&] {
    codeHolding(deviceAddress);
    if (!core().sharesAddresses()) failUnsupported("the host's view of code on an NVIDIA card");
    required(hostAddress) = deviceAddress;
  };
  return call(body, "hsa_ven_amd_loader_query_host_address");
}

hsa_status_t querySegments(hsa_ven_amd_loader_segment_descriptor_t* /*descriptors*/, size_t* /*count*/) {
  return call([] { failUnsupported("debuggers' queries"); }, "hsa_ven_amd_loader_query_segment_descriptors");
}

hsa_status_t queryExecutable(const void* deviceAddress, hsa_executable_t* executable) {
  return call([&] { required(executable) = codeHolding(deviceAddress)->executable; },
              "hsa_ven_amd_loader_query_executable");
}

hsa_status_t iterateCodeObjects(hsa_executable_t executable,
                                hsa_status_t (*callback)(hsa_executable_t, hsa_loaded_code_object_t, void*),
                                void* data) {
  return call(
      [&] {
        return iterate(global<Executables>().get(executable.handle)->codeObjects(), callback, data,
                       executable);
      },
      "hsa_ven_amd_loader_executable_iterate_loaded_code_objects");
}

// Every code object counts as being in memory, since wavetank keeps a copy.
void answerCode(const LoadedCode& code, hsa_ven_amd_loader_loaded_code_object_info_t attribute,
                Answer answer) {
  const isa::Bytes file = code.module->object().file();
  const uintptr_t storage = runtime::addressOf(file.data());
  const std::string uri = fmt::format("memory://{}#offset={:#x}&size={}", getpid(), storage, file.size());
  switch (attribute) {
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE:
      return answer.as<hsa_executable_t>(code.executable);
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND:
      return answer.as<uint32_t>(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT);
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT: return answer.as<hsa_agent_t>(code.agent.handle());
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE:
      return answer.as<uint32_t>(HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY);
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE:
      return answer.as<uint64_t>(storage);
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE:
      return answer.as<uint64_t>(file.size());
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA:
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE: return answer.as<uint64_t>(code.base);
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE:
      return answer.as<uint64_t>(code.module->object().imageSize());
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH: return answer.as<uint32_t>(uri.size());
    case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI: return answer.text(uri, uri.size());
    default: failUnknownAttribute();
  }
}

hsa_status_t getCodeInfo(hsa_loaded_code_object_t code,
                         hsa_ven_amd_loader_loaded_code_object_info_t attribute, void* value) {
  return call([&] { answerCode(*global<LoadedCodes>().get(code.handle), attribute, Answer(value)); },
              "hsa_ven_amd_loader_loaded_code_object_get_info");
}

hsa_status_t readPartOfFile(hsa_file_t file, size_t offset, size_t size, hsa_code_object_reader_t* reader) {
  return call([&] { required(reader) = readCodeFromFile(file, offset, size); },
              "hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size");
}

hsa_status_t iterateExecutables(hsa_status_t (*callback)(hsa_executable_t, void*), void* data) {
  const auto body = [&] {
    std::vector<hsa_executable_t> handles;
    for (const auto& [handle, executable] : global<Executables>().all()) handles.push_back({handle});
    return iterate(handles, callback, data);
  };
  return call(body, "hsa_ven_amd_loader_iterate_executables");
}

}  // namespace

const hsa_ven_amd_loader_1_03_pfn_t& loaderTable() {
  static constexpr hsa_ven_amd_loader_1_03_pfn_t kTable{queryHostAddress,   querySegments, queryExecutable,
                                                        iterateCodeObjects, getCodeInfo,   readPartOfFile,
                                                        iterateExecutables};
  return kTable;
}

}  // namespace wavetank::hsa
