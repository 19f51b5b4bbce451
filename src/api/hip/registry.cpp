#include "api/hip/registry.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/handles.h"
#include "runtime/align.h"
#include "runtime/gpu_choice.h"
#include "runtime/module.h"
#include "support/error.h"
#include "support/libraries.h"

namespace wavetank::hip {
namespace {

using Wrapper = runtime::BundleWrapper;

struct FatBinary {
  const Wrapper* wrapper = nullptr;
  std::vector<std::pair<const char*, runtime::AllocationRef>> managed{};
  std::shared_ptr<runtime::Module> module{};

  // Unregistering happens both in `dlclose` and at exit, when static destructors may still launch its
  // kernels. So a fat binary is dropped only once a library has really gone: this is the count until then.
  std::optional<uint64_t> unloadsWhenUnregistered{};
};

struct Symbol {
  FatBinary* binary = nullptr;
  const char* name = nullptr;
  std::shared_ptr<runtime::Kernel> kernel{};  // once it has been looked up
};

std::string fileHolding(const void* address) {
  Dl_info file{};
  return dladdr(address, &file) != 0 && file.dli_fname && *file.dli_fname ? file.dli_fname : "the program";
}

class Registry {
 public:
  FatBinary* add(const Wrapper* wrapper) {
    const std::lock_guard lock(mutex_);
    dropUnloaded();
    if (wrapper->isSound()) runtime::addLinkedBundle(wrapper->bundle);
    return &binaries_.emplace_back(wrapper);
  }

  void unregister(FatBinary& binary) {
    const std::lock_guard lock(mutex_);
    binary.unloadsWhenUnregistered = unloadCount();
    runtime::removeLinkedBundle(binary.wrapper->bundle);
    anyUnregistered_ = true;
  }

  // A template's kernel may be registered by several fat binaries. The first one serves.
  void addSymbol(FatBinary& binary, const void* host, const char* name) {
    const std::lock_guard lock(mutex_);
    symbols_.try_emplace(host, Symbol{&binary, name});
  }

  void addManaged(FatBinary& binary, const char* name, runtime::AllocationRef variable) {
    const std::lock_guard lock(mutex_);
    binary.managed.emplace_back(name, std::move(variable));
  }

  std::shared_ptr<runtime::Kernel> kernel(const void* host) {
    std::unique_lock lock(mutex_);
    Symbol& symbol = find(host, hipErrorInvalidDeviceFunction);
    if (!symbol.kernel) symbol.kernel = moduleOf(*symbol.binary, lock).findKernel(symbol.name);
    if (!symbol.kernel)
      fail(hipErrorInvalidDeviceFunction,
           fmt::format("the program's GPU code has no kernel {}", symbol.name));
    return symbol.kernel;
  }

  runtime::AllocationRef variable(const void* host, uint32_t device) {
    std::unique_lock lock(mutex_);
    const Symbol& symbol = find(host, hipErrorInvalidSymbol);
    runtime::AllocationRef variable = moduleOf(*symbol.binary, lock).findVariable(symbol.name, device);
    expect(variable != nullptr, hipErrorInvalidSymbol);
    return variable;
  }

 private:
  Symbol& find(const void* host, hipError_t unknown) {
    dropUnloaded();
    const auto found = symbols_.find(host);
    expect(found != symbols_.end(), unknown);
    return found->second;
  }

  static runtime::Module& moduleOf(FatBinary& binary, std::unique_lock<std::mutex>& lock) {
    if (binary.module) return *binary.module;
    // `dladdr` takes the loader's lock, which a library that is registering holds while it waits for ours.
    lock.unlock();
    const std::string origin = fileHolding(binary.wrapper);
    if (!binary.wrapper->isSound())
      throw Error(fmt::format("cannot load the GPU code of {}: its fat binary wrapper is damaged", origin));
    std::shared_ptr<runtime::Module> module = runtime::Module::fromMemory(binary.wrapper->bundle, origin);
    lock.lock();
    if (binary.module) return *binary.module;
    for (const auto& [name, variable] : binary.managed) module->bindManaged(name, variable);
    binary.module = std::move(module);
    return *binary.module;
  }

  void dropUnloaded() {
    if (!anyUnregistered_) return;
    const uint64_t unloads = unloadCount();
    const auto isGone = [&](const FatBinary& binary) {
      return binary.unloadsWhenUnregistered.value_or(unloads) != unloads;
    };
    if (std::ranges::none_of(binaries_, isGone)) return;
    std::erase_if(symbols_, [&](const auto& entry) { return isGone(*entry.second.binary); });
    for (const FatBinary& binary : binaries_)
      if (isGone(binary) && !binary.module)  // a module frees them itself, after its last launch
        for (const auto& [name, variable] : binary.managed) memory().free(*variable);
    binaries_.remove_if(isGone);
    anyUnregistered_ = std::ranges::any_of(
        binaries_, [](const FatBinary& binary) { return binary.unloadsWhenUnregistered.has_value(); });
  }

  std::mutex mutex_;
  std::list<FatBinary> binaries_;
  std::unordered_map<const void*, Symbol> symbols_;
  bool anyUnregistered_ = false;
};

template <class Lookup>
auto endRunOnBadCode(const Lookup& lookup) {
  try {
    return lookup();
  } catch (const Error& error) {
    fatal(error.what());
  }
}

}  // namespace

std::shared_ptr<runtime::Kernel> registeredKernel(const void* hostFunction) {
  return endRunOnBadCode([&] { return global<Registry>().kernel(hostFunction); });
}

runtime::AllocationRef registeredVariable(const void* hostVariable, uint32_t device) {
  return endRunOnBadCode([&] { return global<Registry>().variable(hostVariable, device); });
}

// The compiler makes these calls. It passes some more arguments, which are of no use here.
HIP_API void* __hipRegisterFatBinary(const void* wrapper) {
  return global<Registry>().add(static_cast<const Wrapper*>(wrapper));
}

HIP_API void __hipUnregisterFatBinary(void* binary) {
  if (runtime::hasLostGpus()) return;  // a thread of the parent may have held the lock
  global<Registry>().unregister(*static_cast<FatBinary*>(binary));
}

HIP_API void __hipRegisterFunction(void* binary, const void* hostFunction, char* /*hostName*/,
                                   const char* name) {
  global<Registry>().addSymbol(*static_cast<FatBinary*>(binary), hostFunction, name);
}

HIP_API void __hipRegisterVar(void* binary, void* hostVariable, char* name) {
  global<Registry>().addSymbol(*static_cast<FatBinary*>(binary), hostVariable, name);
}

// Textures and surfaces are variables too.
HIP_API void __hipRegisterTexture(void* binary, void* hostVariable, char* name) {
  global<Registry>().addSymbol(*static_cast<FatBinary*>(binary), hostVariable, name);
}

HIP_API void __hipRegisterSurface(void* binary, void* hostVariable, char* name) {
  global<Registry>().addSymbol(*static_cast<FatBinary*>(binary), hostVariable, name);
}

// Host code reads the variable through `*slot` without any call, so it cannot wait until first use.
HIP_API void __hipRegisterManagedVar(void* handle, void** slot, void* initialValue, const char* name,
                                     size_t size, unsigned alignment) {
  const runtime::AllocationRef variable = memory().allocate({.size = std::max<size_t>(size, 1),
                                                             .kind = runtime::MemoryKind::Managed,
                                                             .owner = runtime::Owner::Module,
                                                             .name = name},
                                                            alignment);
  if (!variable)
    fatal(fmt::format("there is no room for the {} bytes of the managed variable {}", size, name));
  *slot = std::memcpy(runtime::pointerTo(variable->base), initialValue, size);
  FatBinary& binary = *static_cast<FatBinary*>(handle);
  global<Registry>().addManaged(binary, name, variable);
  global<Registry>().addSymbol(binary, slot, name);
  global<Registry>().addSymbol(binary, *slot, name);
}

HIP_API hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  return call(
      [&] { required(address) = runtime::pointerTo(registeredVariable(symbol, thisThread.device)->base); });
}

HIP_API hipError_t hipGetSymbolSize(size_t* size, const void* symbol) {
  return call([&] { required(size) = registeredVariable(symbol, thisThread.device)->size; });
}

}  // namespace wavetank::hip
