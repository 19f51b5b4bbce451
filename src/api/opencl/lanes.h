// The runtime's queues that carry one OpenCL queue.
#pragma once

#include <memory>
#include <vector>

#include "runtime/lanes.h"

namespace wavetank::opencl {

// Only `callbacks` is safe for many threads.
class Lanes {
 public:
  explicit Lanes(bool isOutOfOrder);

  // These two are as in runtime::Lanes.
  runtime::Queue& choose(std::vector<runtime::Point>& after);
  void passBarrier() { lanes_.passBarrier(); }

  // Where the callbacks of the queue's events run, so that they hold no command back.
  runtime::Queue& callbacks() const { return *callbacks_; }

 private:
  explicit Lanes(const check::QueueInfo& info);

  const bool isInOrder_;
  const std::shared_ptr<runtime::Queue> callbacks_;
  runtime::Lanes lanes_;
};

}  // namespace wavetank::opencl
