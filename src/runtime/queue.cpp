#include "runtime/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <thread>
#include <utility>

#include "runtime/device.h"
#include "runtime/futex.h"
#include "runtime/memory_checks.h"
#include "runtime/ordering.h"
#include "runtime/runtime.h"
#include "runtime/scheduler.h"
#include "runtime/signal.h"
#include "runtime/timeline.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

constexpr uint64_t kMaxBacklog = 65536;

thread_local Queue* drainedHere = nullptr;

}  // namespace

bool Point::reached() const { return !queue || queue->reached(count); }

void Point::wait() const {
  if (queue) queue->wait(count);
}

void waitForAll(std::span<const Point> points) {
  const TimelineSlice slice(points);
  if (Scheduler* scheduler = Scheduler::get()) scheduler->demand(points);
  for (const Point& point : points) point.wait();
}

float millisecondsBetween(const Timestamp& start, const Timestamp& end) {
  return Runtime::get().backend().millisecondsBetween(start, end);
}

Queue::Queue(Device& device)
    : device_(device),
      scheduler_(Scheduler::get()),
      executor_(Runtime::get().backend().makeExecutor(device)),
      timeline_(makeTimelineTrack(device.index())),
      pipeline_(scheduler_ || isChecked() || timeline_ ? nullptr : executor_->pipeline()) {
  if (isChecked()) track_ = order().makeTrack({.device = device.index()});
}

void Queue::describeAs(check::QueueInfo info) {
  if (timeline_) nameTrack(*timeline_, info.name);
  if (track_) track_->queue = std::move(info);
}

// Such a command needs no thread if its turn has come already.
bool Queue::isInstant(const Command& command) const {
  const bool isQuick = pipeline_ ? pipeline_->isQuick(command)
                                 : std::holds_alternative<MarkerCommand>(command.action) ||
                                       std::holds_alternative<AllocateCommand>(command.action) ||
                                       std::holds_alternative<ReleaseCommand>(command.action);
  return isQuick && !command.gate && std::ranges::all_of(command.after, [](const Point& point) {
           return !point.queue || point.queue->hadTurn(point.count);
         });
}

void Queue::anticipate(const Command& command) {
  if (const auto* launch = std::get_if<LaunchCommand>(&command.action)) executor_->anticipate(*launch);
}

Point Queue::submit(Command command) {
  if (scheduler_) {
    anticipate(command);
    return scheduler_->submit(*this, std::move(command));
  }
  std::unique_lock lock(mutex_);
  Entry entry{++submitted_, std::move(command)};
  if (track_) record(entry);
  if (timeline_) noteSubmission(*timeline_, entry.command, entry.number);
  Point point = pointOf(entry);
  if (hadTurn(entry.number - 1) && isInstant(entry.command)) {
    lock.unlock();
    runReserved(entry);
  } else {
    anticipate(entry.command);
    post(std::move(entry), lock);
  }
  return point;
}

Queue::Entry Queue::takePlace(Command command) {
  const std::lock_guard lock(mutex_);
  Entry entry{++submitted_, std::move(command)};
  if (track_) record(entry);
  if (timeline_) noteSubmission(*timeline_, entry.command, entry.number);
  return entry;
}

void Queue::record(Entry& entry) {
  std::vector<check::WorkRef> after;
  for (const Point& point : entry.command.after)
    if (point.work) after.push_back(point.work);
  if (auto* launch = std::get_if<LaunchCommand>(&entry.command.action)) launch->peers = device_.peers();
  const HostWatchScope watched(entry.command);
  lastWork_ = order().submit(infoOf(entry.command), track_, std::move(lastWork_), std::move(after));
  entry.work = lastWork_;
}

void Queue::runReserved(const Entry& entry) {
  runInTurn(entry);
  finish(entry.number);
}

void Queue::post(Entry entry) {
  std::unique_lock lock(mutex_);
  post(std::move(entry), lock);
}

void Queue::post(Entry entry, std::unique_lock<std::mutex>& lock) {
  backlog_.push_back(std::move(entry));
  const bool needsWorker = !std::exchange(draining_, true);
  lock.unlock();
  submitterCpu_.note();
  posted_.fetch_add(1, std::memory_order_release);
  if (needsWorker) runOnWorker([self = shared_from_this()] { self->drain(); });
}

Point Queue::end() {
  if (!track_) return {shared_from_this(), submitted_.load()};
  const std::lock_guard lock(mutex_);
  return {shared_from_this(), submitted_.load(), lastWork_};
}

void Queue::throttle() {
  if (scheduler_) scheduler_->beforeSubmit();
  const uint64_t submitted = submitted_.load(std::memory_order_relaxed);
  if (submitted > kMaxBacklog && !hadTurn(submitted - kMaxBacklog)) waitForTurn(submitted - kMaxBacklog / 2);
}

void Queue::wait(uint64_t count) {
  waitForTurn(count);
  if (pipeline_) pipeline_->wait(count);
}

void Queue::waitForTurn(uint64_t count) {
  if (scheduler_ && !reached(count)) scheduler_->demand(std::array{Point{shared_from_this(), count}});
  block(count);
}

bool Queue::waitUntil(uint64_t count, std::chrono::steady_clock::time_point deadline) {
  if (scheduler_) scheduler_->demand(std::array{Point{shared_from_this(), count}});
  if (!sleepUntil(count, deadline)) return false;
  // A pipeline's own wait has no deadline.
  constexpr std::chrono::microseconds kNap{100};
  while (!reached(count) && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(kNap);
  return reached(count);
}

void Queue::block(uint64_t count) {
  if (spinUntil([&] { return hadTurn(count); }, workerCpu_)) return;
  std::optional<BlockedHost> blocked;
  if (!drainedHere) blocked.emplace();
  sleepUntil(count, std::chrono::steady_clock::time_point::max());
}

void Queue::blockOn(const Point& point) {
  if (!point.queue || point.queue->hadTurn(point.count)) return;
  const auto note = [&](const Point& awaited) {
    if (!track_) return;
    const std::lock_guard lock(mutex_);
    awaited_ = awaited;
  };
  note(point);
  point.queue->block(point.count);
  note({});
}

bool Queue::canAct() {
  const std::lock_guard lock(mutex_);
  const bool isHeldBack = scheduler_ && !draining_;
  return !isIdle() && !isHeldBack && !progress_.isStuck() && awaited_.reached();
}

bool Queue::sleepUntil(uint64_t count, std::chrono::steady_clock::time_point deadline) {
  if (isRunningHere() && !hadTurn(count))
    fatal(
        "a stream callback waits for its own stream, which can never finish; make no GPU calls in callbacks");
  while (true) {
    const uint32_t wakes = wakes_;
    for (uint64_t lowest = wakeAt_; count < lowest && !wakeAt_.compare_exchange_weak(lowest, count);)
      continue;
    // Either this sees the count, or `finish` sees the request.
    if (finished_ >= count) return true;
    if (!sleepOn(wakes_, wakes, deadline) || hadTurn(count)) return hadTurn(count);
  }
}

Queue* Queue::runningHere() { return drainedHere; }

void Queue::drain() {
  std::list<Entry> batch;
  while (takeBacklog(batch)) {
    while (!batch.empty()) {
      const uint64_t number = batch.front().number;
      // A reserved place may come before it.
      if (!spinUntil([&] { return hadTurn(number - 1); }))
        sleepUntil(number - 1, std::chrono::steady_clock::time_point::max());
      workerCpu_.note();
      drainedHere = this;
      runInTurn(batch.front());
      drainedHere = nullptr;
      progress_.moved();
      batch.pop_front();  // first, so that whoever waits finds its memory released
      if (scheduler_) scheduler_->finished(*this);
      finish(number);
    }
  }
}

// Lingers for a moment, since more work usually follows, and then lets the thread go.
bool Queue::takeBacklog(std::list<Entry>& batch) {
  spinUntil([&] { return posted_.load(std::memory_order_acquire) > taken_; }, submitterCpu_);
  const std::lock_guard lock(mutex_);
  batch.swap(backlog_);
  taken_ += batch.size();
  draining_ = !batch.empty();
  return draining_;
}

void Queue::runInTurn(const Entry& entry) {
  const Command& command = entry.command;
  block(entry.number - 1);
  for (const Point& point : command.after) blockOn(point);
  if (!command.gate && !command.observer) return perform(command, entry);

  // Stands in for a gate, with all that it has turned out to follow, and for a command that is dropped.
  Command marker{command.call, MarkerCommand{}, command.after, command.trace, command.timing};
  if (command.gate) std::ranges::move(command.gate->holdQueue(entry.work), std::back_inserter(marker.after));
  const bool isDropped = command.observer && !command.observer->starts(pointOf(entry));
  perform(isDropped || command.gate ? marker : command, entry);
  if (command.observer && !isDropped) command.observer->ended(pointOf(entry));
}

void Queue::perform(const Command& command, const Entry& entry) {
  if (pipeline_ && command.timing) {
    // Its time must not include that of the work before it.
    pipeline_->wait(entry.number - 1);
    for (const Point& point : command.after) point.wait();
  }
  const TimelineSlice slice(timeline_.get(), command, entry.number);
  using Clock = std::chrono::steady_clock;
  if (command.timing && command.timing->start.load() == Clock::time_point{})
    command.timing->start = Clock::now();
  try {
    if (pipeline_) {
      for (const Point& point : command.after)
        if (point.queue && point.queue.get() != this) pipeline_->follow(*point.queue->pipeline_, point.count);
      pipeline_->start(command, entry.number);
    } else if (entry.work) {
      executeChecked(command, entry.work, *executor_, entry.number);
    } else {
      executor_->execute(command, entry.number);
    }
  } catch (const std::exception& error) {
    // The call that asked for it has returned, so there is nobody to hand the error to.
    fatal(fmt::format("{}: {}", command.call, error.what()));
  }
  if (command.timing) command.timing->end = Clock::now();
}

void Queue::finish(uint64_t number) {
  finished_ = number;
  if (wakeAt_ > number) return;
  wakeAt_ = UINT64_MAX;
  ++wakes_;
  wakeAll(wakes_);
}

}  // namespace wavetank::runtime
