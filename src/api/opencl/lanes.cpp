#include "api/opencl/lanes.h"

#include <fmt/core.h>

#include <atomic>

#include "runtime/runtime.h"

namespace wavetank::opencl {
namespace {

using Kind = check::QueueInfo::Kind;

check::QueueInfo describe(bool isOutOfOrder) {
  static std::atomic<uint64_t> made = 0;
  return {fmt::format("queue {}{}", ++made, isOutOfOrder ? " (out-of-order)" : ""),
          isOutOfOrder ? Kind::OpenClOutOfOrder : Kind::OpenClInOrder};
}

runtime::Device& device() { return runtime::Runtime::get().device(0); }

}  // namespace

Lanes::Lanes(bool isOutOfOrder) : Lanes(describe(isOutOfOrder)) {}

Lanes::Lanes(const check::QueueInfo& info)
    : isInOrder_(info.kind == Kind::OpenClInOrder),
      callbacks_(device().createQueue()),
      lanes_(device(), info) {
  callbacks_->describeAs(info);
}

// In order, every command has a barrier before it, and so there is only one lane.
runtime::Queue& Lanes::choose(std::vector<runtime::Point>& after) {
  if (isInOrder_) lanes_.passBarrier();
  return lanes_.choose(after);
}

}  // namespace wavetank::opencl
