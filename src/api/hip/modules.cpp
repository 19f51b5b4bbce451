#include "api/hip/modules.h"

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "api/hip/call.h"
#include "api/hip/handles.h"
#include "api/hip/registry.h"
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

struct Function {
  std::shared_ptr<runtime::Kernel> kernel;
  hipModule_t module = nullptr;  // null for one of the program's own
};

struct Functions : HandleTable<hipFunction_t, Function> {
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

void loadFile(hipModule_t* module, const char* path) {
  expect(module && path && (*path != '\0' || !since(6)));
  *module = load([&] { return runtime::Module::fromFile(path); });
}

// Launches that are still queued keep the code and its variables alive.
void unload(hipModule_t module) {
  expect(module || !since(6), hipErrorInvalidHandle);
  const std::shared_ptr<LoadedModule> loaded = global<Modules>().remove(module);
  const std::lock_guard lock(loaded->mutex);
  for (const auto& [kernel, function] : loaded->functions) global<Functions>().remove(function);
}

void expectName(hipModule_t module, const char* name) {
  expect(name && (*name != '\0' || !since(6)));
  expect(module || !since(6), hipErrorInvalidHandle);
}

hipFunction_t handleFor(LoadedModule& owner, const Function& function) {
  const std::lock_guard lock(owner.mutex);
  hipFunction_t& handle = owner.functions[function.kernel.get()];
  if (!handle) handle = global<Functions>().add(std::make_shared<Function>(function));
  return handle;
}

void getFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  expect(function != nullptr);
  expectName(module, name);
  const std::shared_ptr<LoadedModule> loaded = global<Modules>().get(module);
  const std::shared_ptr<runtime::Kernel> kernel =
      readingCode([&] { return loaded->module->findKernel(name); });
  // rocBLAS asks each of its modules in turn.
  if (kernel == nullptr) failSilently(hipErrorNotFound);
  *function = handleFor(*loaded, {kernel, module});
}

std::vector<std::string> kernelNames(hipModule_t module) {
  expect(module != nullptr);
  std::vector<std::string> names;
  const std::shared_ptr<LoadedModule> loaded = global<Modules>().get(module);
  readingCode([&] {
    for (const isa::Kernel& kernel : loaded->module->kernels()) names.push_back(kernel.name);
  });
  return names;
}

// A library is a module by another name, and its kernels are functions.
hipModule_t moduleOf(hipLibrary_t library) { return reinterpret_cast<hipModule_t>(library); }
hipFunction_t functionOf(hipKernel_t kernel) { return reinterpret_cast<hipFunction_t>(kernel); }

}  // namespace

std::shared_ptr<runtime::Kernel> kernelFor(hipFunction_t function) {
  return global<Functions>().get(function)->kernel;
}

std::shared_ptr<runtime::Kernel> anyKernel(const void* function) {
  return isHandle(function) ? kernelFor(static_cast<hipFunction_t>(const_cast<void*>(function)))
                            : registeredKernel(function);
}

runtime::AllocationRef variableOf(hipModule_t module, const char* name) {
  expectName(module, name);
  const std::shared_ptr<LoadedModule> loaded = global<Modules>().get(module);
  runtime::AllocationRef variable =
      readingCode([&] { return loaded->module->findVariable(name, thisThread.device); });
  expect(variable != nullptr, hipErrorNotFound);
  return variable;
}

HIP_API hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return call([&] { loadFile(module, path); });
}

HIP_API hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return call([&] { loadImage(module, image); });
}

// The options are for NVIDIA's PTX compiler, and AMD's runtime ignores them too.
HIP_API hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned /*optionCount*/,
                                       hipJitOption* /*options*/, void** /*values*/) {
  return call([&] { loadImage(module, image); });
}

HIP_API hipError_t hipModuleLoadFatBinary(hipModule_t* module, const void* image) {
  return call([&] { loadImage(module, image); });
}

HIP_API hipError_t hipModuleUnload(hipModule_t module) {
  return call([&] { unload(module); }, givingUp());
}

HIP_API hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return call([&] { getFunction(function, module, name); });
}

HIP_API hipError_t hipModuleGetFunctionCount(unsigned* count, hipModule_t module) {
  return call([&] { required(count) = kernelNames(module).size(); });
}

HIP_API hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size, hipModule_t module,
                                      const char* name) {
  return call([&] {
    const runtime::AllocationRef variable = variableOf(module, name);
    if (address) *address = runtime::pointerTo(variable->base);
    if (size) *size = variable->size;
  });
}

HIP_API hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* hostFunction) {
  return call([&] {
    expect(function != nullptr, hipErrorInvalidDeviceFunction);
    *function = handleFor(global<LoadedModule>(), {registeredKernel(hostFunction)});
  });
}

// The library's options are hints. AMD's runtime refuses those for a compiler.
HIP_API hipError_t hipLibraryLoadData(hipLibrary_t* library, const void* image, hipJitOption* /*options*/,
                                      void** /*values*/, unsigned optionCount, hipLibraryOption* /*hints*/,
                                      void** /*hintValues*/, unsigned /*hintCount*/) {
  return call([&] {
    expect(optionCount == 0);
    loadImage(reinterpret_cast<hipModule_t*>(library), image);
  });
}

HIP_API hipError_t hipLibraryLoadFromFile(hipLibrary_t* library, const char* path, hipJitOption* /*options*/,
                                          void** /*values*/, unsigned optionCount,
                                          hipLibraryOption* /*hints*/, void** /*hintValues*/,
                                          unsigned /*hintCount*/) {
  return call([&] {
    expect(optionCount == 0);
    loadFile(reinterpret_cast<hipModule_t*>(library), path);
  });
}

HIP_API hipError_t hipLibraryUnload(hipLibrary_t library) {
  return call([&] { unload(moduleOf(library)); }, givingUp());
}

HIP_API hipError_t hipLibraryGetKernel(hipKernel_t* kernel, hipLibrary_t library, const char* name) {
  return call([&] {
    expect(library != nullptr);
    getFunction(reinterpret_cast<hipFunction_t*>(kernel), moduleOf(library), name);
  });
}

HIP_API hipError_t hipLibraryGetKernelCount(unsigned* count, hipLibrary_t library) {
  return call([&] { required(count) = kernelNames(moduleOf(library)).size(); });
}

HIP_API hipError_t hipLibraryEnumerateKernels(hipKernel_t* kernels, unsigned room, hipLibrary_t library) {
  return call([&] {
    expect(kernels != nullptr);
    const std::vector<std::string> names = kernelNames(moduleOf(library));
    for (size_t i = 0; i < room && i < names.size(); ++i)
      getFunction(reinterpret_cast<hipFunction_t*>(&kernels[i]), moduleOf(library), names[i].c_str());
  });
}

HIP_API hipError_t hipKernelGetLibrary(hipLibrary_t* library, hipKernel_t kernel) {
  return call([&] {
    expect(library && kernel);
    const hipModule_t module = global<Functions>().get(functionOf(kernel))->module;
    expect(module != nullptr, hipErrorInvalidHandle);
    *library = reinterpret_cast<hipLibrary_t>(module);
  });
}

HIP_API hipError_t hipKernelGetName(const char** name, hipKernel_t kernel) {
  return call([&] {
    expect(name && kernel);
    *name = kernelFor(functionOf(kernel))->info().name.c_str();
  });
}

}  // namespace wavetank::hip
