#include "runtime/host_wait.h"

#include <algorithm>
#include <vector>

#include "check/order/order.h"
#include "runtime/ordering.h"
#include "runtime/runtime.h"
#include "runtime/scheduler.h"
#include "support/options.h"

namespace wavetank::runtime {
namespace {

void learn(std::span<const check::WorkRef> works, HostWait wait, const char* call) {
  if (wait == HostWait::Asked && isChecked() && Runtime::get().options().advise)
    return order().hostAskedToWait(works, {call, report::hostTrace()});
  if (works.empty() || wait == HostWait::Unpromised) return;
  if (wait != HostWait::SideEffect) return order().hostWaited(works);
  const check::Origin origin{call, isPedantic() ? report::hostTrace() : nullptr};
  order().hostWaited(works, &origin);
}

std::vector<check::WorkRef> worksOf(std::span<const Point> points) {
  std::vector<check::WorkRef> works;
  for (const Point& point : points)
    if (point.work) works.push_back(point.work);
  return works;
}

}  // namespace

bool isMade(HostWait wait) { return wait != HostWait::Unpromised || !Scheduler::get(); }

void hostWaits(std::span<const Point> points, HostWait wait, const char* call) {
  if (!isMade(wait)) return;
  waitForAll(points);
  learn(worksOf(points), wait, call);
}

void hostWaits(Device& device, HostWait wait, const char* call) {
  if (!isMade(wait)) return;
  // Taken first, so that the wait covers them whatever other threads submit meanwhile.
  const auto works = isChecked() ? order().unawaited(device.index()) : std::vector<check::WorkRef>();
  device.synchronize();
  learn(works, wait, call);
}

bool hostPolls(std::span<const Point> points) {
  urge(points);
  if (!std::ranges::all_of(points, &Point::reached)) return false;
  hostReliesOn(points);
  learn(worksOf(points), HostWait::Promised, "");
  return true;
}

void hostHasSeen(std::span<const Point> points) {
  for (const Point& point : points)
    if (!point.reached()) point.wait();
  hostReliesOn(points);
  learn(worksOf(points), HostWait::Promised, "");
}

void hostHasSeenStart(const Point& point) {
  if (point.work) order().hostSawStart(point.work);
}

void hostReliesOn(std::span<const Point> points) {
  if (isChecked()) order().hostReliesOn(worksOf(points));
}

void hostWillSubmit() {
  if (Scheduler* scheduler = Scheduler::get()) scheduler->beforeSubmit();
}

void urge(std::span<const Point> points) {
  if (Scheduler* scheduler = Scheduler::get()) scheduler->poll(points);
}

void hostFrees(const Allocation& allocation, const char* call) {
  if (allocation.block) order().hostFrees(allocation.block, {call, report::hostTrace()});
}

bool isSettled(const Point& point) {
  return point.reached() && (!point.work || order().isAwaited(*point.work));
}

report::TraceRef traceOfCall() { return isChecked() ? report::hostTrace() : nullptr; }

}  // namespace wavetank::runtime
