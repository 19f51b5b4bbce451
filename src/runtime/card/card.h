// The card in use: calls to its driver, and what becomes of their failures.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/driver.h"

namespace wavetank::runtime {

using CardEvent = std::shared_ptr<cuda::Event>;

// Safe to use from many threads. It is never destroyed.
class Card {
 public:
  // Is given the driver's word for what a kernel did, and stops the program.
  using FaultHandler = std::function<void(std::string_view cause)>;

  // Throws Error if there is no driver or no card that can serve.
  explicit Card(FaultHandler onFault);

  const cuda::Driver& driver() const { return driver_; }
  const cuda::CardInfo& info() const { return info_; }

  // Leaves a failure to the caller.
  template <class Entry, class... Arguments>
  cuda::Result attempt(Entry cuda::Driver::* entry, Arguments... arguments) {
    enter();
    return (driver_.*entry)(arguments...);
  }

  // Any failure ends the run. Hold no lock that the fault handler needs, here and in `callUnless`.
  template <class Entry, class... Arguments>
  void call(Entry cuda::Driver::* entry, Arguments... arguments) {
    if (const cuda::Result result = attempt(entry, arguments...); result != cuda::Result::Success)
      fail(result, (driver_.*entry).name);
  }

  // False for that one failure.
  template <class Entry, class... Arguments>
  bool callUnless(cuda::Result allowed, Entry cuda::Driver::* entry, Arguments... arguments) {
    const cuda::Result result = attempt(entry, arguments...);
    if (result != cuda::Result::Success && result != allowed) fail(result, (driver_.*entry).name);
    return result == cuda::Result::Success;
  }

  // For a query or a wait. Once the driver has shut down, at exit, nothing is left to wait for.
  template <class Entry, class Handle>
  bool isOver(Entry cuda::Driver::* entry, Handle handle) {
    const cuda::Result result = attempt(entry, handle);
    if (result == cuda::Result::Success || result == cuda::Result::Deinitialized) return true;
    if (result != cuda::Result::NotReady) fail(result, (driver_.*entry).name);
    return false;
  }

  [[noreturn]] void fail(cuda::Result result, std::string_view call);
  // Makes the card's context this thread's.
  void enter();

  cuda::Stream* makeStream();
  enum class Timing : bool { No, Yes };
  CardEvent record(cuda::Stream* stream, Timing timing = Timing::No);
  float millisecondsBetween(cuda::Event* start, cuda::Event* end);

 private:
  const cuda::Driver driver_;
  const cuda::CardInfo info_;
  const FaultHandler onFault_;
  cuda::Context* context_ = nullptr;

  std::mutex mutex_;
  std::array<std::vector<cuda::Event*>, 2> spareEvents_;  // by Timing
};

}  // namespace wavetank::runtime
