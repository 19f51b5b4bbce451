#include "runtime/card/card.h"

#include <fmt/core.h>

#include <utility>

#include "support/error.h"

namespace wavetank::runtime {
namespace {

using cuda::Driver;
using cuda::Result;

// Empty unless a kernel caused it. The driver then gives the same answer to every later call.
std::string_view causeOf(Result result) {
  switch (result) {
    case Result::IllegalAddress: return "touched memory that the card cannot reach";
    case Result::MisalignedAddress: return "made a misaligned access";
    case Result::InvalidAddressSpace: return "made an access that its kind of memory does not allow";
    case Result::LaunchTimeout: return "ran for longer than the card's watchdog allows";
    case Result::HardwareStackError:
    case Result::IllegalInstruction:
    case Result::InvalidPc:
    case Result::LaunchFailed: return "was stopped by the card";
    default: return "";
  }
}

}  // namespace

Card::Card(FaultHandler onFault)
    : driver_(Driver::open()), info_(cuda::findCard(driver_)), onFault_(std::move(onFault)) {
  const Result result = driver_.cuDevicePrimaryCtxRetain(&context_, info_.device);
  if (result != Result::Success)
    throw Error(fmt::format("the NVIDIA card cannot serve: cuDevicePrimaryCtxRetain gives {} for {}",
                            driver_.nameOf(result), info_.name));
}

void Card::enter() {
  thread_local bool hasEntered = false;
  // If this fails, so does the call that follows.
  if (!hasEntered) hasEntered = driver_.cuCtxSetCurrent(context_) == Result::Success;
}

void Card::fail(Result result, std::string_view call) {
  const std::string answer = fmt::format("{} gives {}", call, driver_.nameOf(result));
  if (const std::string_view cause = causeOf(result); !cause.empty())
    onFault_(fmt::format("{} ({})", cause, answer));
  fatal(fmt::format("the NVIDIA driver failed: {}{}", answer,
                    result == Result::NotInitialized ? "; a forked child cannot use its parent's card" : ""));
}

cuda::Stream* Card::makeStream() {
  cuda::Stream* stream = nullptr;
  call(&Driver::cuStreamCreate, &stream, cuda::kStreamNonBlocking);
  return stream;
}

CardEvent Card::record(cuda::Stream* stream, Timing timing) {
  std::vector<cuda::Event*>& spare = spareEvents_[static_cast<size_t>(timing)];
  cuda::Event* event = nullptr;
  if (const std::lock_guard lock(mutex_); !spare.empty()) {
    event = spare.back();
    spare.pop_back();
  }
  if (!event) call(&Driver::cuEventCreate, &event, timing == Timing::Yes ? 0 : cuda::kEventDisableTiming);
  call(&Driver::cuEventRecord, event, stream);
  // A stream that waits for an event keeps to the record that it saw, so the event may be used again at once.
  return {event, [this, &spare](cuda::Event* unused) {
            const std::lock_guard lock(mutex_);
            spare.push_back(unused);
          }};
}

float Card::millisecondsBetween(cuda::Event* start, cuda::Event* end) {
  float milliseconds = 0;
  call(&Driver::cuEventElapsedTime, &milliseconds, start, end);
  return milliseconds;
}

}  // namespace wavetank::runtime
