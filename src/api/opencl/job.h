// One OpenCL command, or a user event. A job is held here while it depends on a user event that is not set,
// and is then placed in the runtime. So the runtime never waits for the host, and the checker sees the
// command follow whatever the host did before it set the event.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "api/opencl/cl.h"
#include "api/opencl/lanes.h"
#include "runtime/command.h"
#include "runtime/host_wait.h"

namespace wavetank::opencl {

class Job;
using JobRef = std::shared_ptr<Job>;

// Safe to use from many threads.
class Job : public std::enable_shared_from_this<Job> {
 public:
  using Time = std::chrono::steady_clock::time_point;

  struct Plan {
    std::shared_ptr<Lanes> lanes{};
    std::vector<runtime::Command> steps{};  // at least one
    std::vector<JobRef> waitList{};         // it fails if one of these does
    std::vector<JobRef> follows{};          // by the rules of its queue
    bool isFullBarrier = false;
    bool isTimed = false;
  };

  static JobRef start(Plan plan);
  static JobRef forUserEvent();
  // False if it was set before.
  bool setUserStatus(cl_int status);

  // Waits until all have ended. False if one failed.
  static bool await(std::span<const JobRef> jobs, runtime::HostWait wait);

  // To see CL_COMPLETE counts as a wait.
  cl_int pollStatus() const;

  // Calls it at once if the job is placed, and otherwise on the thread that lets it go.
  void whenPlaced(std::function<void()> action);

  bool isPlaced() const { return isPlaced_; }

  // The rest needs a job that is placed.
  const runtime::Point& end() const { return end_; }
  cl_int failure() const { return failure_; }  // negative, or CL_SUCCESS
  Time queuedAt() const { return queuedAt_; }
  Time placedAt() const { return placedAt_; }
  const runtime::Timing& timing() const { return *timing_; }

 private:
  void place();
  void awaitPlace() const;
  report::TraceRef eventThatHolds() const;

  Plan plan_;  // until it is placed
  uint32_t holds_ = 0;
  std::vector<JobRef> heldJobs_;
  std::vector<std::function<void()>> actions_;

  bool isUserEvent_ = false;
  report::TraceRef createdAt_ = nullptr;  // of a user event

  std::atomic<bool> isPlaced_ = false;
  runtime::Point end_;
  cl_int failure_ = CL_SUCCESS;
  Time queuedAt_;
  Time placedAt_;
  std::shared_ptr<runtime::Timing> timing_;
};

}  // namespace wavetank::opencl
