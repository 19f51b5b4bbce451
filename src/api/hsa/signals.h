// HSA's signals. A handle is the address of an amd_signal_t, which kernels may use too.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "api/hsa/handles.h"
#include "runtime/signal.h"

namespace wavetank::hsa {

struct SignalSlot;

// Safe to use from many threads.
class Signal : public std::enable_shared_from_this<Signal> {
 public:
  using Doorbell = std::function<void(int64_t index)>;

  // These list it, until `destroy`.
  static std::shared_ptr<Signal> create(int64_t value, Doorbell doorbell = nullptr);
  static void destroy(hsa_signal_t handle);

  Signal(int64_t value, Doorbell doorbell);
  ~Signal();
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  hsa_signal_t handle() const;
  volatile int64_t* word() const;
  runtime::Signal& state() { return state_; }
  runtime::SignalTest test(uint32_t condition, int64_t value);

  void store(int64_t value);

  // For a packet or a copy that has it as its completion signal.
  void complete(const runtime::Point& command, const runtime::Timing& timing);
  hsa_amd_profiling_dispatch_time_t times() const;

 private:
  SignalSlot& slot_;
  const Doorbell doorbell_;
  runtime::Signal state_;
};

using SignalRef = std::shared_ptr<Signal>;
using Signals = Handles<Signal, HSA_STATUS_ERROR_INVALID_SIGNAL>;

inline SignalRef signalOf(hsa_signal_t handle) { return global<Signals>().get(handle.handle); }

// Takes 1 from a signal, which may be null, when its command ends.
class Completion : public runtime::CommandObserver {
 public:
  explicit Completion(SignalRef signal) : signal_(std::move(signal)) {}

  // Submits the command with this as its observer.
  static runtime::Point submit(std::shared_ptr<Completion> self, runtime::Command command,
                               runtime::Queue& queue);

  bool starts(const runtime::Point& /*command*/) override { return true; }
  void ended(const runtime::Point& command) override;

 private:
  const SignalRef signal_;
  std::shared_ptr<runtime::Timing> timing_;
};

}  // namespace wavetank::hsa
