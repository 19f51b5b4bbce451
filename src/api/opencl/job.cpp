#include "api/opencl/job.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "api/opencl/findings.h"
#include "api/opencl/object.h"

namespace wavetank::opencl {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks{100};
constexpr int kLooksBeforeDeadlock = 3;

// Guards every job that is held, and all lanes. The program's code never runs under it.
struct Holding {
  std::mutex mutex;
  std::condition_variable changed;
};

}  // namespace

JobRef Job::start(Plan plan) {
  auto job = std::make_shared<Job>();
  if (plan.isTimed) {
    job->timing_ = std::make_shared<runtime::Timing>();
    job->queuedAt_ = Time::clock::now();
  }
  job->plan_ = std::move(plan);
  const std::lock_guard lock(global<Holding>().mutex);
  for (const auto* list : {&job->plan_.waitList, &job->plan_.follows}) {
    for (const JobRef& earlier : *list) {
      if (earlier->isPlaced_) continue;
      earlier->heldJobs_.push_back(job);
      ++job->holds_;
    }
  }
  if (job->holds_ == 0) job->place();
  return job;
}

JobRef Job::forUserEvent() {
  auto job = std::make_shared<Job>();
  job->isUserEvent_ = true;
  job->createdAt_ = runtime::traceOfCall();
  return job;
}

void Job::place() {
  Plan plan = std::exchange(plan_, {});
  const auto failed =
      std::ranges::find_if(plan.waitList, [](const JobRef& job) { return job->failure_ < 0; });
  if (failed != plan.waitList.end()) {
    // A marker keeps its place in the order.
    failure_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    plan.steps.resize(1);
    plan.steps.front().action = runtime::MarkerCommand{};
  }

  std::vector<runtime::Point> after;
  for (const auto* list : {&plan.waitList, &plan.follows})
    for (const JobRef& earlier : *list)
      if (earlier->end_.queue) after.push_back(earlier->end_);
  runtime::Queue& lane = plan.lanes->choose(after);
  plan.steps.front().after = std::move(after);

  if (timing_) placedAt_ = Time::clock::now();
  for (runtime::Command& step : plan.steps) {
    step.timing = timing_;
    end_ = lane.submit(std::move(step));
  }
  if (plan.isFullBarrier) plan.lanes->passBarrier();
  isPlaced_ = true;
}

bool Job::setUserStatus(cl_int status) {
  // Placing may drop the last use of a buffer, whose destructor callbacks must wait until the lock is free.
  std::vector<std::shared_ptr<const void>> uses;
  std::vector<std::function<void()>> actions;
  std::vector<JobRef> placed{shared_from_this()};
  {
    const std::lock_guard lock(global<Holding>().mutex);
    if (isPlaced_) return false;
    failure_ = status;
    isPlaced_ = true;
    for (size_t next = 0; next < placed.size(); ++next) {
      Job& job = *placed[next];
      std::ranges::move(std::exchange(job.actions_, {}), std::back_inserter(actions));
      for (JobRef& held : std::exchange(job.heldJobs_, {})) {
        if (--held->holds_ != 0) continue;
        for (const runtime::Command& step : held->plan_.steps)
          uses.insert(uses.end(), step.uses.begin(), step.uses.end());
        held->place();
        placed.push_back(std::move(held));
      }
    }
  }
  global<Holding>().changed.notify_all();
  for (const auto& action : actions) action();
  return true;
}

void Job::whenPlaced(std::function<void()> action) {
  std::unique_lock lock(global<Holding>().mutex);
  if (!isPlaced_) return actions_.push_back(std::move(action));
  lock.unlock();
  action();
}

report::TraceRef Job::eventThatHolds() const {
  const Job* job = this;
  while (!job->isUserEvent_) {
    const Plan& plan = job->plan_;
    for (const auto* list : {&plan.follows, &plan.waitList})
      for (const JobRef& earlier : *list)
        if (!earlier->isPlaced_) job = earlier.get();
  }
  return job->createdAt_;
}

void Job::awaitPlace() const {
  if (isPlaced_) return;
  Holding& holding = global<Holding>();
  const bool isChecked = checks().isOn();
  std::unique_lock lock(holding.mutex);
  for (int looks = 0; !holding.changed.wait_for(lock, kBetweenLooks, [&] { return isPlaced(); });) {
    looks = isChecked && runtime::isHostAlone() ? looks + 1 : 0;
    if (looks == kLooksBeforeDeadlock) stopAtEndlessWait(eventThatHolds());
  }
}

bool Job::await(std::span<const JobRef> jobs, runtime::HostWait wait) {
  std::vector<runtime::Point> ends;
  for (const JobRef& job : jobs) {
    job->awaitPlace();
    ends.push_back(job->end_);
  }
  // Even a wait that promises no order has to be made, since the program then reuses its memory.
  if (wait == runtime::HostWait::Unpromised) {
    runtime::waitForAll(ends);
  } else {
    runtime::hostWaits(ends, wait, runningCall);
  }
  return std::ranges::none_of(jobs, [](const JobRef& job) { return job->failure_ < 0; });
}

cl_int Job::pollStatus() const {
  if (!isPlaced_) return isUserEvent_ ? CL_SUBMITTED : CL_QUEUED;
  if (failure_ < 0) return failure_;
  if (runtime::hostPolls({&end_, 1})) return CL_COMPLETE;
  return timing_ && timing_->start.load() != Time{} ? CL_RUNNING : CL_SUBMITTED;
}

}  // namespace wavetank::opencl
