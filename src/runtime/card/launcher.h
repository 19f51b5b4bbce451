// Starts kernels on a card.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/card/bounds.h"
#include "runtime/card/card_storage.h"
#include "runtime/card/host_poller.h"
#include "runtime/card/variant.h"
#include "runtime/command.h"
#include "runtime/printf_buffer.h"

namespace wavetank::runtime {

class Device;

// A kernel that may be running, with all that it needs meanwhile.
struct Launched {
  std::shared_ptr<const Kernel> kernel;
  const Variant* variant = nullptr;
  std::shared_ptr<void> polling{};
  std::shared_ptr<const PrintfBuffer> printed{};
  report::TraceRef trace = nullptr;
  Bounds* bounds = nullptr;
};

// Safe to use from many threads.
class Launcher {
 public:
  // A stream's own.
  struct Lane {
    Device& device;
    cuda::Stream* stream = nullptr;
    Bounds* bounds = nullptr;  // under `check`
    std::vector<std::byte> parameter{};
  };

  Launcher(Card& card, CardStorage& storage, const CacheFolder& cache)
      : card_(card), storage_(storage), cache_(card, cache) {}

  // The driver loads code only while no kernel runs, so a running kernel must not wait for one that is still
  // to be loaded, nor for a host thread that is loading. `anticipate` starts the loading on another thread.
  static bool isLoaded(const LaunchCommand& command, const Device& device);
  void anticipate(const LaunchCommand& command, const Device& device);

  // Does all that may be slow, and leaves the kernel's parameter in the lane for `start`. Throws Error.
  Launched prepare(const LaunchCommand& command, uint64_t number, report::TraceRef trace, Lane& lane);
  void start(const LaunchCommand& command, const Variant& variant, Lane& lane);

 private:
  const Allocation& queueDescriptor();
  void letOthersLoad() const;

  Card& card_;
  CardStorage& storage_;
  const KernelCache cache_;
  HostPoller poller_;
  std::atomic<uint32_t> loading_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> lastAnticipated_{};
  std::once_flag queueDescriptorMade_;
  AllocationRef queueDescriptor_;
};

}  // namespace wavetank::runtime
