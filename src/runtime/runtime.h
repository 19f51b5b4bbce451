// The core that every API in the process shares.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device.h"
#include "runtime/export.h"
#include "runtime/gpu.h"
#include "runtime/memory.h"
#include "runtime/visible_devices.h"

namespace wavetank {
struct Options;
}
namespace wavetank::engine {
class Engine;
}

namespace wavetank::runtime {

class Backend;
class Stats;

// Safe to use from many threads. It is never destroyed, so it serves static destructors too.
class WAVETANK_EXPORT Runtime {
 public:
  // The first call reads the options, and ends the run if they are bad.
  static Runtime& get();

  const GpuModel& gpu() const { return gpu_; }
  const Options& options() const { return *options_; }
  bool xnack() const;
  bool sharesAddresses() const;  // as in Backend::Traits
  uint32_t threads() const;

  uint32_t deviceCount() const { return static_cast<uint32_t>(devices_.size()); }
  uint32_t pickedDeviceCount() const { return visible_.picked; }  // as in VisibleDevices
  Device& device(uint32_t index) { return *devices_.at(index); }
  std::vector<Device*> devicesOfDriver();  // all of them, in the order that HSA lists them
  void synchronize();

  Memory& memory() { return memory_; }
  Backend& backend() { return *backend_; }
  engine::Engine& engine();  // the CPU's

  // Null unless they were asked for.
  Stats* stats() { return stats_.get(); }

 private:
  explicit Runtime(const Options& options);
  ~Runtime();

  const std::unique_ptr<const Options> options_;
  const std::unique_ptr<Backend> backend_;
  const GpuModel gpu_;
  const VisibleDevices visible_;
  Memory memory_;
  std::vector<std::unique_ptr<Device>> devices_;
  std::unique_ptr<Stats> stats_;

  std::once_flag engineMade_;
  std::unique_ptr<engine::Engine> engine_;
};

}  // namespace wavetank::runtime
