#include "runtime/execute.h"

#include <algorithm>
#include <cfenv>
#include <thread>

#include "report/sink.h"
#include "runtime/align.h"
#include "runtime/dispatch.h"
#include "runtime/progress.h"
#include "runtime/runtime.h"
#include "runtime/transfer.h"
#include "runtime/workers.h"
#include "support/sanitizer.h"

namespace wavetank::runtime {
namespace {

Storage& storageOf(const Word& word) {
  return word.allocation->kind == MemoryKind::Device ? Runtime::get().memory().storage()
                                                     : Storage::ofProcess();
}

AddressRange bytesOf(const Word& word) {
  return {Runtime::get().memory().unprotected(word.address), word.bytes};
}

uint64_t valueOf(const Word& word) { return storageOf(word).loadWord(bytesOf(word)); }

struct OnHost {
  Device& device;
  uint64_t number;
  report::TraceRef trace;
  check::Footprint& footprint;

  void operator()(const LaunchCommand& launch) const {
    report::countKernel();
    footprint = dispatch(launch, device, number, trace);
  }
  void operator()(const CopyCommand& command) const {
    report::countCopy();
    copy(command, Runtime::get().threads());
  }
  void operator()(const FillCommand& command) const { fill(command, Runtime::get().threads()); }
  void operator()(const AllocateCommand& /*allocate*/) const {}
  void operator()(const ReleaseCommand& /*release*/) const {}

  void operator()(const MarkerCommand& marker) const {
    if (marker.time) marker.time->time = std::chrono::steady_clock::now();
  }

  void operator()(const HostCommand& host) const {
    const ShownToSanitizer shown;
    host.function();
    std::fesetenv(FE_DFL_ENV);  // kernels run on this thread too
  }

  void operator()(const WriteValueCommand& write) const {
    storageOf(write.word).storeWord(bytesOf(write.word), write.value);
  }

  void operator()(const WaitValueCommand& wait) const { awaitValue(wait, false); }
};

}  // namespace

bool satisfies(const WaitValueCommand& wait, uint64_t value) {
  using Condition = WaitValueCommand::Condition;
  const uint64_t found = value & wait.mask;
  switch (wait.condition) {
    case Condition::AtLeast: return found >= wait.value;
    case Condition::Equal: return found == wait.value;
    case Condition::AnyBitInBoth: return (found & wait.value) != 0;
    case Condition::AnyBitInNeither: break;
  }
  return (~(found | wait.value) & wait.mask) != 0;
}

bool isSatisfied(const WaitValueCommand& wait) { return satisfies(wait, valueOf(wait.word)); }

// Any plain store may satisfy it, so there is nothing to sleep on.
std::optional<uint64_t> awaitValue(const WaitValueCommand& wait, bool mayGiveUp) {
  constexpr std::chrono::microseconds kLongestNap{1000};
  uint64_t found = 0;
  const auto isOver = [&] { return satisfies(wait, found = valueOf(wait.word)); };
  if (spinUntil(isOver)) return found;
  for (std::chrono::microseconds nap{20}; !isOver(); nap = std::min(2 * nap, kLongestNap)) {
    if (mayGiveUp && Progress::here()->isHopeless() && !isOver()) return std::nullopt;
    std::this_thread::sleep_for(nap);
  }
  return found;
}

check::Footprint executeOnHost(const Command& command, Device& device, uint64_t number) {
  check::Footprint footprint;
  std::visit(OnHost{device, number, command.trace, footprint}, command.action);
  return footprint;
}

}  // namespace wavetank::runtime
