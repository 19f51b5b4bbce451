#include "api/hsa/executable.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/align.h"
#include "runtime/kernel.h"

namespace wavetank::hsa {
namespace {

constexpr std::string_view kDescriptorSuffix = ".kd";

// The symbols of the kernels of frozen executables, by the addresses of their descriptors.
using KernelSymbols = Handles<Symbol, HSA_STATUS_ERROR_INVALID_CODE_OBJECT>;

std::shared_ptr<runtime::Module> moduleOf(const CodeSource& source) {
  try {
    return runtime::Module::fromBytes(source.bytes, "the code object");
  } catch (const runtime::NoTargetError& error) {
    rejectLoudly(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, error.what());
  } catch (const Error& error) {
    rejectLoudly(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, error.what());
  }
}

}  // namespace

hsa_code_object_reader_t readCodeFromFile(int file, size_t offset, size_t size) {
  struct stat status{};
  expect(fstat(file, &status) == 0 && S_ISREG(status.st_mode) && offset < static_cast<size_t>(status.st_size),
         "the descriptor is not that of a file with any contents there", HSA_STATUS_ERROR_INVALID_FILE);
  auto source = std::make_shared<CodeSource>();
  source->bytes.resize(std::min(size, status.st_size - offset));
  for (std::span left(source->bytes); !left.empty();) {
    const ssize_t got = pread(file, left.data(), left.size(), static_cast<off_t>(offset));
    expect(got > 0, "the file cannot be read", HSA_STATUS_ERROR_INVALID_FILE);
    left = left.subspan(got);
    offset += got;
  }
  return {global<CodeReaders>().add(std::move(source))};
}

void Executable::expectUnfrozen() const {
  expect(!isFrozen_, "the executable is frozen", HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
}

void Executable::add(Symbol symbol) {
  const auto [entry, isNew] = symbols_.try_emplace({symbol.name, symbol.agent});
  if (isNew) entry->second = global<Symbols>().add(std::make_shared<Symbol>(std::move(symbol)));
}

hsa_loaded_code_object_t Executable::load(hsa_executable_t self, const Agent& agent,
                                          const CodeSource& source) {
  const std::lock_guard lock(mutex_);
  expectUnfrozen();
  const std::shared_ptr<runtime::Module> module = moduleOf(source);
  const uintptr_t base = module->imageBase(agent.device->index());
  for (const isa::Kernel& kernel : module->kernels())
    add({kernel.name + std::string(kDescriptorSuffix), &agent, base + kernel.descriptorAddress,
         sizeof kernel.descriptor, &kernel, module});
  for (const isa::Symbol& variable : module->object().variables())
    add({variable.name, &agent, base + variable.address, variable.size, nullptr, module});
  return codeObjects_.emplace_back(hsa_loaded_code_object_t{global<LoadedCodes>().add(
      std::make_shared<LoadedCode>(LoadedCode{self, agent, module, source.origin, base}))});
}

void Executable::define(const Agent* agent, std::string name, void* address) {
  const std::lock_guard lock(mutex_);
  expectUnfrozen();
  expect(!symbols_.contains({name, agent}), "the variable is defined already",
         HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED);
  add({std::move(name), agent, runtime::addressOf(address)});
}

void Executable::freeze() {
  const std::lock_guard lock(mutex_);
  expectUnfrozen();
  for (const auto& [key, handle] : symbols_)
    if (const auto symbol = global<Symbols>().get(handle); symbol->kernel)
      global<KernelSymbols>().add(symbol, symbol->address);
  isFrozen_ = true;
}

void Executable::unload() {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, handle] : std::exchange(symbols_, {}))
    if (const auto symbol = global<Symbols>().remove(handle); symbol->kernel && isFrozen_)
      global<KernelSymbols>().remove(symbol->address);
  for (const hsa_loaded_code_object_t code : std::exchange(codeObjects_, {}))
    global<LoadedCodes>().remove(code.handle);
}

std::vector<hsa_loaded_code_object_t> Executable::codeObjects() {
  const std::lock_guard lock(mutex_);
  return codeObjects_;
}

std::vector<hsa_executable_symbol_t> Executable::symbols() {
  const std::lock_guard lock(mutex_);
  std::vector<hsa_executable_symbol_t> handles;
  handles.reserve(symbols_.size());
  for (const auto& [key, handle] : symbols_) handles.push_back({handle});
  return handles;
}

// Programs look for optional symbols this way, so a miss is no finding.
hsa_executable_symbol_t Executable::findSymbol(const std::string& name, const Agent* agent) {
  const std::lock_guard lock(mutex_);
  for (const Agent* owner : {agent, static_cast<const Agent*>(nullptr)})
    if (const auto found = symbols_.find({name, owner}); found != symbols_.end()) return {found->second};
  throw Failure(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
}

std::shared_ptr<runtime::Kernel> kernelAt(uint64_t address, const runtime::Device& device) {
  const std::shared_ptr<Symbol> symbol = global<KernelSymbols>().find(address);
  return symbol && symbol->agent->device == &device ? symbol->module->findKernel(symbol->kernel->name)
                                                    : nullptr;
}

}  // namespace wavetank::hsa
