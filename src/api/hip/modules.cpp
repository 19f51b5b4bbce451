#include "api/hip/modules.h"

#include <map>
#include <mutex>

#include "api/hip/call.h"
#include "api/hip/handles.h"
#include "runtime/align.h"
#include "runtime/module.h"

namespace wavetank::hip {
namespace {

struct LoadedModule {
  std::shared_ptr<runtime::Module> module;
  std::mutex mutex;
  std::map<const runtime::Kernel*, hipFunction_t> functions;
};

struct Modules : HandleTable<hipModule_t, LoadedModule> {
  Modules() : HandleTable(hipErrorNotFound) {}
};

struct Functions : HandleTable<hipFunction_t, runtime::Kernel> {
  Functions() : HandleTable(hipErrorInvalidHandle) {}
};

// Gives the core's errors their HIP codes. AMD's runtime would not say what is wrong with the code.
template <class Work>
auto readingCode(const Work& work) {
  try {
    return work();
  } catch (const runtime::MissingFileError&) {
    fail(hipErrorFileNotFound);
  } catch (const runtime::NoTargetError& error) {
    fail(hipErrorNoBinaryForGpu, error.what());
  } catch (const Error& error) {
    fail(hipErrorInvalidImage, error.what());
  }
}

template <class Read>
hipModule_t load(const Read& read) {
  const auto loaded = std::make_shared<LoadedModule>();
  readingCode([&] {
    loaded->module = read();
    loaded->module->imageBase(thisThread.device);  // so that damage is found by this call, not by a launch
  });
  return global<Modules>().add(loaded);
}

void loadImage(hipModule_t* module, const void* image) {
  expect(module && image);
  *module = load([&] { return runtime::Module::fromMemory(image, "the module"); });
}

}  // namespace

std::shared_ptr<runtime::Kernel> kernelFor(hipFunction_t function) {
  return global<Functions>().get(function);
}

HIP_API hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return call([&] {
    expect(module && path);
    *module = load([&] { return runtime::Module::fromFile(path); });
  });
}

HIP_API hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return call([&] { loadImage(module, image); });
}

// The options are for NVIDIA's PTX compiler, and AMD's runtime ignores them too.
HIP_API hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned /*optionCount*/,
                                       hipJitOption* /*options*/, void** /*values*/) {
  return call([&] { loadImage(module, image); });
}

// Launches that are still queued keep the code and its variables alive.
HIP_API hipError_t hipModuleUnload(hipModule_t module) {
  return call([&] {
    const std::shared_ptr<LoadedModule> loaded = global<Modules>().remove(module);
    const std::lock_guard lock(loaded->mutex);
    for (const auto& [kernel, function] : loaded->functions) global<Functions>().remove(function);
  });
}

HIP_API hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return call([&] {
    expect(function && name);
    const std::shared_ptr<LoadedModule> loaded = global<Modules>().get(module);
    const std::shared_ptr<runtime::Kernel> kernel =
        readingCode([&] { return loaded->module->findKernel(name); });
    expect(kernel != nullptr, hipErrorNotFound);
    const std::lock_guard lock(loaded->mutex);
    hipFunction_t& handle = loaded->functions[kernel.get()];
    if (!handle) handle = global<Functions>().add(kernel);
    *function = handle;
  });
}

HIP_API hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size, hipModule_t module,
                                      const char* name) {
  return call([&] {
    expect(name != nullptr);
    const std::shared_ptr<LoadedModule> loaded = global<Modules>().get(module);
    const runtime::AllocationRef variable =
        readingCode([&] { return loaded->module->findVariable(name, thisThread.device); });
    expect(variable != nullptr, hipErrorNotFound);
    if (address) *address = runtime::pointerTo(variable->base);
    if (size) *size = variable->size;
  });
}

}  // namespace wavetank::hip
