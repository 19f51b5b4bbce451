// The runtime's queues that carry one OpenCL queue. The runtime keeps each in order, so an out-of-order queue
// spreads its commands over several, and puts two on one only if they are ordered anyway.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "check/order/clock.h"
#include "runtime/queue.h"

namespace wavetank::opencl {

// Only `callbacks` is safe for many threads.
class Lanes {
 public:
  explicit Lanes(bool isOutOfOrder);

  // For a command that follows these points.
  runtime::Queue& choose(std::span<const runtime::Point> after);
  // Every command from now on follows all those so far.
  void passBarrier();

  // Where the callbacks of the queue's events run, so that they hold no command back.
  runtime::Queue& callbacks() const { return *callbacks_; }

 private:
  struct Lane {
    std::shared_ptr<runtime::Queue> queue;
    uint64_t beforeBarrier = 0;  // of its commands
  };

  std::shared_ptr<runtime::Queue> makeQueue() const;

  const check::QueueInfo info_;
  const std::shared_ptr<runtime::Queue> callbacks_;
  std::vector<Lane> lanes_;
  size_t turn_ = 0;
};

}  // namespace wavetank::opencl
