// Launches that need not wait for the kernels just before them in their queue. In order is one legal way to
// run them, and the quickest; for the checker and for a schedule they go beside those kernels.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/export.h"
#include "runtime/lanes.h"

namespace wavetank::runtime {

// Safe to use from many threads.
class WAVETANK_EXPORT AnyOrder {
 public:
  AnyOrder(Queue& queue, check::QueueInfo info);

  // As Queue::submit. Every launch of the queue must come this way.
  Point submit(Command command);

 private:
  Queue& queue_;
  const bool isShown_;

  std::mutex mutex_;
  Lanes lanes_;
  // Of the latest run of kernels with nothing between them.
  std::vector<Point> followed_;
  uint64_t runEnd_ = UINT64_MAX;
};

}  // namespace wavetank::runtime
