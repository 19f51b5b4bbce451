#include "runtime/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/execute.h"
#include "runtime/futex.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

constexpr uint64_t kMaxBacklog = 65536;

thread_local const Queue* drainedHere = nullptr;

// Such a command needs no thread if its turn has come already.
bool isInstant(const Command& command) {
  return (std::holds_alternative<MarkerCommand>(command.action) ||
          std::holds_alternative<ReleaseCommand>(command.action)) &&
         std::ranges::all_of(command.after, &Point::reached);
}

}  // namespace

bool Point::reached() const { return !queue || queue->reached(count); }

void Point::wait() const {
  if (queue) queue->wait(count);
}

Point Queue::submit(Command command) {
  std::unique_lock lock(mutex_);
  const uint64_t number = ++submitted_;
  if (isInstant(command) && reached(number - 1)) {
    lock.unlock();
    runInTurn(number, command);
    finish(number);
  } else {
    backlog_.push_back({number, std::move(command)});
    const bool needsWorker = !std::exchange(draining_, true);
    lock.unlock();
    submitterCpu_.note();
    posted_.fetch_add(1, std::memory_order_release);
    if (needsWorker) runOnWorker([self = shared_from_this()] { self->drain(); });
  }
  return {shared_from_this(), number};
}

Point Queue::reserve() {
  const std::lock_guard lock(mutex_);
  return {shared_from_this(), ++submitted_};
}

void Queue::runReserved(const Point& place, const Command& command) {
  runInTurn(place.count, command);
  finish(place.count);
}

Point Queue::end() { return {shared_from_this(), submitted_.load()}; }

void Queue::throttle() {
  const uint64_t submitted = submitted_.load(std::memory_order_relaxed);
  if (submitted > kMaxBacklog && !reached(submitted - kMaxBacklog)) wait(submitted - kMaxBacklog / 2);
}

void Queue::wait(uint64_t count) {
  if (spinUntil([&] { return reached(count); }, workerCpu_)) return;
  waitUntil(count, std::chrono::steady_clock::time_point::max());
}

bool Queue::waitUntil(uint64_t count, std::chrono::steady_clock::time_point deadline) {
  if (isRunningHere() && !reached(count))
    fatal(
        "a stream callback waits for its own stream, which can never finish; make no GPU calls in callbacks");
  while (true) {
    const uint32_t wakes = wakes_;
    for (uint64_t lowest = wakeAt_; count < lowest && !wakeAt_.compare_exchange_weak(lowest, count);)
      continue;
    // Either this sees the count, or `finish` sees the request.
    if (finished_ >= count) return true;
    if (!sleepOn(wakes_, wakes, deadline) || reached(count)) return reached(count);
  }
}

bool Queue::isRunningHere() const { return drainedHere == this; }

void Queue::drain() {
  std::deque<Entry> batch;
  while (takeBacklog(batch)) {
    while (!batch.empty()) {
      const uint64_t number = batch.front().number;
      wait(number - 1);  // a reserved place may come before it
      workerCpu_.note();
      drainedHere = this;
      runInTurn(number, batch.front().command);
      drainedHere = nullptr;
      batch.pop_front();  // first, so that whoever waits finds its memory released
      finish(number);
    }
  }
}

// Lingers for a moment, since more work usually follows, and then lets the thread go.
bool Queue::takeBacklog(std::deque<Entry>& batch) {
  spinUntil([&] { return posted_.load(std::memory_order_acquire) > taken_; }, submitterCpu_);
  const std::lock_guard lock(mutex_);
  batch.swap(backlog_);
  taken_ += batch.size();
  draining_ = !batch.empty();
  return draining_;
}

void Queue::runInTurn(uint64_t number, const Command& command) {
  wait(number - 1);
  for (const Point& point : command.after) point.wait();
  try {
    execute(command, device_, number);
  } catch (const std::exception& error) {
    // The call that asked for it has returned, so there is nobody to hand the error to.
    fatal(fmt::format("{}: {}", command.call, error.what()));
  }
}

void Queue::finish(uint64_t number) {
  finished_ = number;
  if (wakeAt_ > number) return;
  wakeAt_ = UINT64_MAX;
  ++wakes_;
  wakeAll(wakes_);
}

}  // namespace wavetank::runtime
