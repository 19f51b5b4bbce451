#include "api/opencl/lanes.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "api/opencl/call.h"
#include "report/sink.h"
#include "runtime/host_wait.h"
#include "runtime/runtime.h"

namespace wavetank::opencl {
namespace {

// A busy lane is a thread. More of them find more races, but are no faster.
constexpr size_t kMostLanes = 8;
constexpr size_t kMostCheckedLanes = 64;

check::QueueInfo describe(bool isOutOfOrder) {
  using Kind = check::QueueInfo::Kind;
  static std::atomic<uint64_t> made = 0;
  return {fmt::format("queue {}{}", ++made, isOutOfOrder ? " (out-of-order)" : ""),
          isOutOfOrder ? Kind::OpenClOutOfOrder : Kind::OpenClInOrder};
}

}  // namespace

Lanes::Lanes(bool isOutOfOrder)
    : info_(describe(isOutOfOrder)), callbacks_(makeQueue()), lanes_{{makeQueue()}} {}

std::shared_ptr<runtime::Queue> Lanes::makeQueue() const {
  std::shared_ptr<runtime::Queue> queue = runtime::Runtime::get().device(0).createQueue();
  queue->describeAs(info_);
  return queue;
}

runtime::Queue& Lanes::choose(std::span<const runtime::Point> after) {
  if (info_.kind == check::QueueInfo::Kind::OpenClInOrder) return *lanes_.front().queue;
  for (const Lane& lane : lanes_) {
    const auto isItsEnd = [&](const runtime::Point& point) {
      return point.queue == lane.queue && point.count == lane.queue->submitted();
    };
    if (std::ranges::any_of(after, isItsEnd)) return *lane.queue;
  }
  for (const Lane& lane : lanes_)
    if (lane.beforeBarrier == lane.queue->submitted() || runtime::isSettled(lane.queue->end()))
      return *lane.queue;

  const bool isChecked = checks().isOn();
  if (lanes_.size() < (isChecked ? kMostCheckedLanes : kMostLanes))
    return *lanes_.emplace_back(Lane{makeQueue()}).queue;
  if (isChecked)
    report::noteReducedCoverage(
        "stream-race: an out-of-order queue had over 64 unordered commands, and some were taken as ordered");
  return *lanes_[turn_++ % lanes_.size()].queue;
}

void Lanes::passBarrier() {
  for (Lane& lane : lanes_) lane.beforeBarrier = lane.queue->submitted();
}

}  // namespace wavetank::opencl
