#include "runtime/execute.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <thread>

#include "runtime/align.h"
#include "runtime/dispatch.h"
#include "runtime/runtime.h"
#include "runtime/transfer.h"
#include "runtime/workers.h"

namespace wavetank::runtime {
namespace {

template <class Integer>
std::atomic_ref<Integer> atomicAt(const Word& word) {
  return std::atomic_ref(*reinterpret_cast<Integer*>(pointerTo(word.address)));
}

bool isSatisfied(const WaitValueCommand& wait) {
  using Condition = WaitValueCommand::Condition;
  const Word& word = wait.word;
  const uint64_t found =
      (word.bytes == 4 ? atomicAt<uint32_t>(word) : atomicAt<uint64_t>(word).load()) & wait.mask;
  switch (wait.condition) {
    case Condition::AtLeast: return found >= wait.value;
    case Condition::Equal: return found == wait.value;
    case Condition::AnyBitInBoth: return (found & wait.value) != 0;
    case Condition::AnyBitInNeither: break;
  }
  return (~(found | wait.value) & wait.mask) != 0;
}

struct Executor {
  Device& device;
  uint64_t number;

  void operator()(const LaunchCommand& launch) const { dispatch(launch, device, number); }
  void operator()(const CopyCommand& command) const { copy(command, Runtime::get().threads()); }
  void operator()(const FillCommand& command) const { fill(command, Runtime::get().threads()); }
  void operator()(const AllocateCommand& /*allocate*/) const {}
  void operator()(const ReleaseCommand& /*release*/) const {}

  void operator()(const MarkerCommand& marker) const {
    if (marker.time) *marker.time = std::chrono::steady_clock::now();
  }

  void operator()(const HostCommand& host) const {
    host.function();
    std::fesetenv(FE_DFL_ENV);  // kernels run on this thread too
  }

  void operator()(const WriteValueCommand& write) const {
    if (write.word.bytes == 4) {
      atomicAt<uint32_t>(write.word) = static_cast<uint32_t>(write.value);
    } else {
      atomicAt<uint64_t>(write.word) = write.value;
    }
  }

  // Any plain store may satisfy it, so there is nothing to sleep on.
  void operator()(const WaitValueCommand& wait) const {
    constexpr std::chrono::microseconds kLongestNap{1000};
    if (spinUntil([&] { return isSatisfied(wait); })) return;
    for (std::chrono::microseconds nap{20}; !isSatisfied(wait); nap = std::min(2 * nap, kLongestNap))
      std::this_thread::sleep_for(nap);
  }
};

}  // namespace

void execute(const Command& command, Device& device, uint64_t number) {
  std::visit(Executor{device, number}, command.action);
}

}  // namespace wavetank::runtime
