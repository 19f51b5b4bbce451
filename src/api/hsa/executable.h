// Executables: code objects that are loaded for agents, and their symbols.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "api/hsa/agents.h"
#include "api/hsa/handles.h"
#include "runtime/module.h"

namespace wavetank::hsa {

// The bytes of a code object that is yet to be loaded.
struct CodeSource {
  std::vector<std::byte> bytes;
  const void* origin = nullptr;  // in the program's memory, if it came from there
};
using CodeReaders = Handles<CodeSource, HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER>;

hsa_code_object_reader_t readCodeFromFile(int file, size_t offset, size_t size);

struct LoadedCode {
  hsa_executable_t executable{};
  const Agent& agent;
  std::shared_ptr<runtime::Module> module;
  const void* origin = nullptr;
  uintptr_t base = 0;

  bool contains(uintptr_t address) const { return address - base < module->object().imageSize(); }
};
using LoadedCodes = Handles<LoadedCode, HSA_STATUS_ERROR_INVALID_CODE_OBJECT>;

struct Symbol {
  std::string name;
  const Agent* agent = nullptr;  // null for a variable that the program has defined for all
  uintptr_t address = 0;
  uint64_t size = 0;
  const isa::Kernel* kernel = nullptr;
  std::shared_ptr<runtime::Module> module{};  // null if the program has defined it
};
using Symbols = Handles<Symbol, HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL>;

// Safe to use from many threads.
class Executable {
 public:
  Executable(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding)
      : profile_(profile), rounding_(rounding) {}

  hsa_profile_t profile() const { return profile_; }
  hsa_default_float_rounding_mode_t rounding() const { return rounding_; }
  bool isFrozen() const { return isFrozen_; }

  hsa_loaded_code_object_t load(hsa_executable_t self, const Agent& agent, const CodeSource& source);
  void define(const Agent* agent, std::string name, void* address);
  // Its kernels can run from then on, until `unload`.
  void freeze();
  void unload();

  std::vector<hsa_loaded_code_object_t> codeObjects();
  std::vector<hsa_executable_symbol_t> symbols();
  // A null agent finds only what is defined for all.
  hsa_executable_symbol_t findSymbol(const std::string& name, const Agent* agent);

 private:
  void expectUnfrozen() const;
  void add(Symbol symbol);

  const hsa_profile_t profile_;
  const hsa_default_float_rounding_mode_t rounding_;
  std::atomic<bool> isFrozen_ = false;

  std::mutex mutex_;
  std::vector<hsa_loaded_code_object_t> codeObjects_;
  std::map<std::pair<std::string, const Agent*>, uint64_t> symbols_;
};
using Executables = Handles<Executable, HSA_STATUS_ERROR_INVALID_EXECUTABLE>;

// The kernel whose descriptor is there, or null.
std::shared_ptr<runtime::Kernel> kernelAt(uint64_t address, const runtime::Device& device);

const hsa_ven_amd_loader_1_03_pfn_t& loaderTable();

}  // namespace wavetank::hsa
