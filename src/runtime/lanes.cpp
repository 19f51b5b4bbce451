#include "runtime/lanes.h"

#include <algorithm>

#include "report/sink.h"
#include "runtime/device.h"
#include "runtime/host_wait.h"
#include "runtime/ordering.h"
#include "runtime/scheduler.h"

namespace wavetank::runtime {
namespace {

// A busy lane is a thread. More of them show more races, but are no faster.
constexpr size_t kMostLanes = 16;
constexpr size_t kMostLanesForRaces = 64;

}  // namespace

Lanes::Lanes(Device& device, check::QueueInfo info) : device_(device), info_(std::move(info)) {}

Queue& Lanes::choose(std::vector<Point>& after) {
  Queue& lane = laneAfter(after);
  std::erase_if(after, [&](const Point& point) { return point.queue.get() == &lane; });
  return lane;
}

Queue& Lanes::laneAfter(std::span<const Point> after) {
  for (const Lane& lane : lanes_) {
    const auto isItsEnd = [&](const Point& point) {
      return point.queue == lane.queue && point.count == lane.queue->submitted();
    };
    if (std::ranges::any_of(after, isItsEnd)) return *lane.queue;
  }
  for (const Lane& lane : lanes_)
    if (lane.beforeBarrier == lane.queue->submitted() || isSettled(lane.queue->end())) return *lane.queue;

  if (lanes_.size() < (isChecked() || Scheduler::get() ? kMostLanesForRaces : kMostLanes)) {
    Queue& added = *lanes_.emplace_back(Lane{device_.createQueue()}).queue;
    added.describeAs(info_);
    return added;
  }
  if (isChecked())
    report::noteReducedCoverage(
        "stream-race: a queue had over 64 unordered commands, and some were taken as ordered");
  return *lanes_[turn_++ % lanes_.size()].queue;
}

std::vector<Point> Lanes::ends() const {
  std::vector<Point> points;
  for (const Lane& lane : lanes_)
    if (lane.beforeBarrier != lane.queue->submitted()) points.push_back(lane.queue->end());
  return points;
}

void Lanes::passBarrier() {
  for (Lane& lane : lanes_) lane.beforeBarrier = lane.queue->submitted();
}

}  // namespace wavetank::runtime
