#include "runtime/any_order.h"

#include <algorithm>

#include "runtime/ordering.h"

namespace wavetank::runtime {

AnyOrder::AnyOrder(Queue& queue, check::QueueInfo info)
    : queue_(queue), isShown_(isChecked() || queue.isScheduled()), lanes_(queue.device(), std::move(info)) {}

Point AnyOrder::submit(Command command) {
  const auto* launch = std::get_if<LaunchCommand>(&command.action);
  if (!launch || !isShown_) return queue_.submit(std::move(command));

  const std::lock_guard lock(mutex_);
  const bool overlaps = launch->anyOrder && queue_.submitted() == runEnd_;
  if (!overlaps) {
    followed_.assign(1, queue_.end());
    lanes_.passBarrier();
  }
  std::ranges::copy(command.after, std::back_inserter(followed_));
  if (overlaps) {
    // What follows in the queue must follow this kernel too.
    Command join{command.call, MarkerCommand{}};
    command.after = followed_;
    Queue& lane = lanes_.choose(command.after);
    join.after.push_back(lane.submit(std::move(command)));
    command = std::move(join);
  }
  Point end = queue_.submit(std::move(command));
  runEnd_ = end.count;
  return end;
}

}  // namespace wavetank::runtime
