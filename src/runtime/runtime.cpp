#include "runtime/runtime.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "check/order/order.h"
#include "engine/engine.h"
#include "report/sink.h"
#include "runtime/backend.h"
#include "runtime/card/card_backend.h"
#include "runtime/gpu_choice.h"
#include "runtime/memory_checks.h"
#include "runtime/shutdown.h"
#include "runtime/stats.h"
#include "support/error.h"
#include "support/options.h"

namespace wavetank::runtime {
namespace {

constexpr char kInThisLibrary = 0;

// Found at load time, since the path may be relative to a working directory that the program then leaves.
const std::filesystem::path& libraryFolder = *[] {
  Dl_info library{};
  dladdr(&kInThisLibrary, &library);
  std::error_code ignored;
  return new std::filesystem::path(std::filesystem::canonical(library.dli_fname, ignored).parent_path());
}();

engine::Mode engineMode(EngineChoice choice) {
  switch (choice) {
    case EngineChoice::Interp: return engine::Mode::Interp;
    case EngineChoice::Cpu: return engine::Mode::Cpu;
    case EngineChoice::Auto:
    case EngineChoice::Nvidia: break;
  }
  return engine::Mode::Auto;
}

GpuModel presented(GpuModel gpu, const Backend::Traits& traits) {
  gpu.computeUnits = std::min(gpu.computeUnits, traits.computeUnits);
  return gpu;
}

}  // namespace

Runtime& Runtime::get() {
  static Runtime* const runtime = [] {
    try {
      auto* made = new Runtime(Options::fromEnvironment());
      watchForExit(*made);
      return made;
    } catch (const Error& error) {
      fatal(error.what());
    }
  }();
  return *runtime;
}

Runtime::Runtime(const Options& options)
    : options_(std::make_unique<Options>(options)),
      backend_(options.engine == EngineChoice::Nvidia ? makeCardBackend(options) : makeCpuBackend()),
      gpu_(presented(chooseGpu(options), backend_->traits())),
      // With a card, CUDA's variable picks that.
      visible_(findVisibleDevices(options.devices, options.engine != EngineChoice::Nvidia)),
      memory_(
          {.devices = std::max<uint32_t>(visible_.slots.size(), 1),
           .deviceBytes = std::min(options.memory.value_or(gpu_.memoryBytes), backend_->traits().memoryBytes),
           .aliasHostMemory = options.check && sharesAddresses(),
           .check = options.check,
           .xnack = xnack() && sharesAddresses(),
           .storage = &backend_->storage()}) {
  for (uint32_t index = 0; index < visible_.slots.size(); ++index)
    devices_.push_back(std::make_unique<Device>(index, visible_.slots[index], gpu_, memory_));
  if (options.check) {
    check::Order::get().setPedantic(options.pedantic);
    if (report::wants(report::Kind::NeedlessSync)) check::Order::get().startAdvising();
    startMemoryChecks(memory_);
  }
  if (options.stats) stats_ = std::make_unique<Stats>();
}

Runtime::~Runtime() = default;

bool Runtime::xnack() const { return options_->xnack && gpu_.hasXnack; }

bool Runtime::sharesAddresses() const { return backend_->traits().sharesAddresses; }

uint32_t Runtime::threads() const { return options_->threads; }

std::vector<Device*> Runtime::devicesOfDriver() {
  std::vector<Device*> devices;
  devices.reserve(devices_.size());
  for (const uint32_t slot : visible_.byDriver)
    devices.push_back(std::ranges::find(devices_, slot, &Device::slot)->get());
  return devices;
}

void Runtime::synchronize() {
  for (const auto& device : devices_) device->synchronize();
}

engine::Engine& Runtime::engine() {
  std::call_once(engineMade_, [this] {
    engine_ = engine::makeCpuEngine({.mode = engineMode(options_->engine),
                                     .threads = options_->threads,
                                     .compiler = libraryFolder / "wavetank-compiler",
                                     .cacheDir = options_->cacheDir,
                                     .cacheSize = options_->cacheSize});
  });
  return *engine_;
}

}  // namespace wavetank::runtime
