// A command queue: which earlier commands each new one follows.
#pragma once

#include <mutex>
#include <vector>

#include "api/opencl/context.h"
#include "api/opencl/job.h"

namespace wavetank::opencl {

// What a command does in an out-of-order queue, besides following its wait list and the latest barrier. In an
// in-order queue every command does both.
struct Ordering {
  bool followsAll = false;
  bool isBarrier = false;
};

// Safe to use from many threads.
class CommandQueue : public ObjectOf<CommandQueue, cl_command_queue> {
 public:
  static constexpr ObjectType kType{"a command queue", CL_INVALID_COMMAND_QUEUE};

  CommandQueue(ContextRef context, cl_command_queue_properties properties);

  const ContextRef& context() const { return context_; }
  cl_command_queue_properties properties() const { return properties_; }
  Lanes& lanes() const { return *lanes_; }

  JobRef enqueue(Job::Plan plan, Ordering ordering);

  // When these have ended, so has all that was enqueued.
  std::vector<JobRef> lastJobs();

 private:
  bool isOutOfOrder() const { return (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0; }
  void forgetCoveredJobs();

  const ContextRef context_;
  const cl_command_queue_properties properties_;
  const std::shared_ptr<Lanes> lanes_;

  std::mutex mutex_;
  JobRef barrier_;
  std::vector<JobRef> loose_;  // those that `barrier_` may not follow
};

}  // namespace wavetank::opencl
