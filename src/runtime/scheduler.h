// The late and random schedules. Commands are held back, and let go one at a time in a repeatable order.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/command.h"
#include "runtime/queue.h"

namespace wavetank::runtime {

// A wait plans what it needs, depth first: of the commands that one follows, `late` runs the last submitted
// first, and `random` any. `random` also runs some work at submissions. The host is held meanwhile.
//
// Timing enters only where the program could otherwise hang: more is let go when a running command seems to
// be waiting for another, and when the host has made no call for a while. Safe to use from many threads.
class Scheduler {
 public:
  // Null under the eager schedule.
  static Scheduler* get();

  Scheduler(bool isRandom, uint64_t seed) : isRandom_(isRandom), random_(seed) {}

  // May run earlier work, so no lock must be held.
  void beforeSubmit();
  Point submit(Queue& queue, Command command);
  // Just before the queue says so itself.
  void finished(const Queue& queue);

  // The caller is about to wait for these.
  void demand(std::span<const Point> points);
  // The caller asks whether they are reached. If it keeps asking, they will be.
  void poll(std::span<const Point> points);

  void noteWaiting(const Queue& queue);
  bool hasReadyWork() const;

 private:
  using Time = std::chrono::steady_clock::time_point;
  using Duration = std::chrono::steady_clock::duration;

  struct Task {
    std::shared_ptr<Queue> queue;
    Queue::Entry entry;
    uint64_t number = 0;
    uint64_t priority = 0;  // the highest is planned first
    uint64_t rank = 0;      // the lowest runs first
    Time submittedAt;
    std::vector<Point> follows;
    std::vector<Task*> followers;
    uint32_t unfinishedBefore = 0;
    uint32_t polls = 0;
    bool isPlanned = false;
    bool isAwaited = false;

    // Once it runs.
    std::optional<WaitValueCommand> wait;
    std::shared_ptr<SignalWait> gate;
    bool isCallback = false;
    bool isStalled = false;
    Time startedAt;
    std::optional<Time> waitingSince;

    // Such a task is stalled exactly while its wait is unsatisfied, so it needs no patience.
    bool isWait() const { return wait || gate; }
    bool isBusy() const;
  };

  Task* find(const Queue* queue, uint64_t number);
  std::vector<Task*> tasksAt(std::span<const Point> points);
  void plan(std::vector<Task*> targets, bool areAwaited);
  void advance();
  bool isBusy() const;
  void stall(Task& task);
  void noteHostCall();
  void watch();
  void unblock(Time now);

  const bool isRandom_;
  mutable std::mutex mutex_;
  std::condition_variable settled_;
  std::mt19937_64 random_;

  std::unordered_map<const Queue*, std::deque<Task>> tasks_;  // the unfinished ones
  std::map<uint64_t, Task*> ready_;                           // by rank
  std::vector<Task*> running_;
  uint64_t submitted_ = 0;
  uint64_t planned_ = 0;
  uint64_t awaited_ = 0;  // unfinished tasks that somebody cannot do without
  uint64_t fruitlessPolls_ = 0;

  bool isWatched_ = false;
  bool ranForIdleHost_ = false;
  Time lastActivity_;
  Duration hostPatience_ = kFirstPatience;
  Duration stallPatience_ = kFirstPatience;

  static constexpr std::chrono::milliseconds kFirstPatience{500};
};

}  // namespace wavetank::runtime
