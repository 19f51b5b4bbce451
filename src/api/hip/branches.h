// Runs the nodes of a graph on a stream's queue and on spare ones, so that only their edges order them.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/command.h"
#include "runtime/queue.h"

namespace wavetank::hip {

// A node of a graph that is to be run.
struct Step {
  runtime::Command command;     // its own `after` holds points outside the graph
  std::vector<uint32_t> after;  // indices of earlier steps
};

// The queues of one stream. Its launches are ordered anyway, so they can all use the same ones.
class Branches {
 public:
  // Beyond this many nodes side by side, some are put in an order that the graph does not ask for.
  static constexpr size_t kMaxQueues = 64;

  Branches(std::shared_ptr<runtime::Queue> own, std::string streamName);

  // The steps follow `fork`, which is on the stream's queue, and its later commands follow them.
  // Returns the end of each step.
  std::vector<runtime::Point> run(std::span<const Step> steps, const runtime::Point& fork);

 private:
  runtime::Queue& queue(size_t index);

  const std::string streamName_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<runtime::Queue>> queues_;  // the stream's own first
};

}  // namespace wavetank::hip
