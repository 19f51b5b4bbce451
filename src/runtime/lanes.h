// Several queues that stand for one whose commands may overlap. Each queue is in order, so two commands share
// one only if they are ordered anyway.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "check/order/clock.h"
#include "runtime/export.h"
#include "runtime/queue.h"

namespace wavetank::runtime {

// Not safe for many threads.
class WAVETANK_EXPORT Lanes {
 public:
  Lanes(Device& device, check::QueueInfo info);

  // For a command that follows these points. Those that the queue's own order implies are dropped.
  Queue& choose(std::vector<Point>& after);

  // The ends of the lanes that have had work since the last barrier.
  std::vector<Point> ends() const;
  // Every command from now on follows all those so far.
  void passBarrier();

 private:
  struct Lane {
    std::shared_ptr<Queue> queue;
    uint64_t beforeBarrier = 0;  // of its commands
  };

  Queue& laneAfter(std::span<const Point> after);

  Device& device_;
  const check::QueueInfo info_;
  std::vector<Lane> lanes_;
  size_t turn_ = 0;
};

}  // namespace wavetank::runtime
