// Runs commands in order. Queues are independent, so their commands may wait for each other.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "check/order/clock.h"
#include "runtime/backend.h"
#include "runtime/command.h"
#include "runtime/export.h"
#include "runtime/progress.h"
#include "runtime/workers.h"

namespace wavetank::runtime {

class Device;
class Scheduler;
struct TimelineTrack;

// Safe to use from many threads. A queue has a thread only while it has work, and lives until that is done.
//
// With a Pipeline, a command's turn is over once it has been started. That usually takes no thread at all.
class WAVETANK_EXPORT Queue : public std::enable_shared_from_this<Queue> {
 public:
  // A command with its place.
  struct Entry {
    uint64_t number = 0;  // from 1
    Command command;
    std::shared_ptr<check::Work> work{};
  };

  explicit Queue(Device& device);

  Device& device() const { return device_; }
  // Its work goes on without a thread, so something else must keep it alive until it is idle.
  bool isPipelined() const { return pipeline_ != nullptr; }

  // For findings. It comes before the first command.
  void describeAs(check::QueueInfo info);

  // Never waits. Returns the point at which the command is finished.
  Point submit(Command command);

  // For a copy or fill that the caller would wait for anyway, which is quicker on the caller's own thread.
  // `takePlace` never waits, and `runReserved` or `post` must follow. It bypasses the schedule.
  bool isScheduled() const { return scheduler_ != nullptr; }
  Entry takePlace(Command command);
  void runReserved(const Entry& entry);
  void post(Entry entry);
  Point pointOf(const Entry& entry) { return {shared_from_this(), entry.number, entry.work}; }

  // The end of all that has been submitted.
  Point end();
  uint64_t submitted() const { return submitted_; }
  uint64_t finished() const { return finished_; }

  // Comes before each `submit`, with no lock held. It waits while the backlog is very long, as a GPU's ring
  // buffer would, so that its memory is bounded.
  void throttle();

  bool reached(uint64_t count) const { return hadTurn(count) && (!pipeline_ || pipeline_->reached(count)); }
  bool isIdle() const { return reached(submitted_); }
  void wait(uint64_t count);
  bool waitUntil(uint64_t count, std::chrono::steady_clock::time_point deadline);

  // Whether this thread is inside one of the queue's commands, as a callback is.
  bool isRunningHere() const { return runningHere() == this; }
  static Queue* runningHere();

  TimelineTrack* timelineTrack() const { return timeline_.get(); }
  Progress& progress() { return progress_; }
  // Whether its next command is getting on, or could start. Only under `check`.
  bool canAct();

 private:
  bool hadTurn(uint64_t count) const { return finished_.load(std::memory_order_acquire) >= count; }
  bool isInstant(const Command& command) const;
  void anticipate(const Command& command);
  void record(Entry& entry);
  void post(Entry entry, std::unique_lock<std::mutex>& lock);
  void waitForTurn(uint64_t count);
  void block(uint64_t count);
  bool sleepUntil(uint64_t count, std::chrono::steady_clock::time_point deadline);
  void blockOn(const Point& point);
  void drain();
  bool takeBacklog(std::list<Entry>& batch);
  void runInTurn(const Entry& entry);
  void perform(const Command& command, const Entry& entry);
  void finish(uint64_t number);

  Device& device_;
  Scheduler* const scheduler_;
  const std::unique_ptr<Executor> executor_;
  const std::shared_ptr<TimelineTrack> timeline_;  // null without --timeline
  Pipeline* const pipeline_;                       // null under `check`, a schedule or a timeline
  check::TrackRef track_;                          // null under `run`
  Progress progress_{*this};
  alignas(64) LastCpu submitterCpu_;
  LastCpu workerCpu_;

  alignas(64) std::mutex mutex_;
  std::list<Entry> backlog_;  // a deque would keep the index of its longest backlog
  bool draining_ = false;
  std::shared_ptr<check::Work> lastWork_;
  Point awaited_;  // by the next command, on another queue
  std::atomic<uint64_t> submitted_ = 0;

  // Bumped once `mutex_` is free again, so that the spinning worker does not run into it.
  alignas(64) std::atomic<uint64_t> posted_ = 0;
  uint64_t taken_ = 0;  // of those, by the worker

  alignas(64) std::atomic<uint64_t> finished_ = 0;  // turns
  std::atomic<uint64_t> wakeAt_ = UINT64_MAX;       // the lowest count that a sleeping thread waits for
  std::atomic<uint32_t> wakes_ = 0;
};

}  // namespace wavetank::runtime
