#include "runtime/scheduler.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "runtime/execute.h"
#include "runtime/runtime.h"
#include "runtime/signal.h"
#include "runtime/workers.h"
#include "support/options.h"

namespace wavetank::runtime {
namespace {

using namespace std::chrono_literals;

// Patience shrinks each time that it turns out to have been wasted, since such programs tend to do it again.
constexpr std::chrono::steady_clock::duration kLeastPatience = 2ms;
constexpr int kHintShare = 16;     // of the patience, for a kernel that is seen to poll
constexpr auto kLongestTurn = 5s;  // of a command that gives no sign of waiting
constexpr auto kLongestHold = 10s;

constexpr uint32_t kPollsRefused = 2;  // for one command
constexpr uint64_t kMostPollsRefused = 64;
constexpr uint64_t kSubmissionsPerRun = 3;
constexpr uint64_t kUnplanned = uint64_t{1} << 63;

std::chrono::steady_clock::time_point timeNow() { return std::chrono::steady_clock::now(); }

}  // namespace

Scheduler* Scheduler::get() {
  static Scheduler* const scheduler = []() -> Scheduler* {
    const Options& options = Runtime::get().options();
    if (options.schedule == Schedule::Eager) return nullptr;
    return new Scheduler(options.schedule == Schedule::Random, options.seed);
  }();
  return scheduler;
}

Scheduler::Task* Scheduler::find(const Queue* queue, uint64_t number) {
  const auto found = tasks_.find(queue);
  if (found == tasks_.end()) return nullptr;
  const uint64_t index = number - found->second.front().number;
  return index < found->second.size() ? &found->second[index] : nullptr;
}

std::vector<Scheduler::Task*> Scheduler::tasksAt(std::span<const Point> points) {
  std::vector<Task*> tasks;
  for (const Point& point : points)
    if (Task* task = find(point.queue.get(), point.count)) tasks.push_back(task);
  return tasks;
}

void Scheduler::beforeSubmit() {
  if (!isRandom_ || Queue::runningHere()) return;
  std::unique_lock lock(mutex_);
  while (!ready_.empty() && random_() % kSubmissionsPerRun == 0) {
    plan({std::next(ready_.begin(), static_cast<ptrdiff_t>(random_() % ready_.size()))->second}, false);
    settled_.wait(lock, [&] { return !isBusy(); });
  }
}

Point Scheduler::submit(Queue& queue, Command command) {
  std::unique_lock lock(mutex_);
  noteHostCall();
  std::vector<Task*> before = tasksAt(command.after);
  Queue::Entry entry = queue.takePlace(std::move(command));
  Point point = queue.pointOf(entry);
  if (Task* previous = find(&queue, entry.number - 1)) before.push_back(previous);
  // Holding back a marker that follows nothing would show nothing.
  if (before.empty() && std::holds_alternative<MarkerCommand>(entry.command.action) && !entry.command.gate) {
    lock.unlock();
    queue.runReserved(entry);
    return point;
  }

  Task& task = tasks_[&queue].emplace_back();
  task.queue = point.queue;
  task.number = entry.number;
  task.entry = std::move(entry);
  task.rank = kUnplanned + ++submitted_;
  task.priority = isRandom_ ? random_() : submitted_;
  task.submittedAt = lastActivity_;
  task.unfinishedBefore = before.size();
  for (Task* earlier : before) {
    task.follows.push_back({earlier->queue, earlier->number});
    earlier->followers.push_back(&task);
  }
  // It does not depend on these, since the host could open it too, but they are the way to plan for it.
  if (const auto& gate = task.entry.command.gate)
    std::ranges::move(gate->expected(), std::back_inserter(task.follows));
  if (before.empty()) ready_[task.rank] = &task;
  if (!std::exchange(isWatched_, true)) runOnWorker([this] { watch(); });
  advance();
  return point;
}

void Scheduler::finished(const Queue& queue) {
  const std::lock_guard lock(mutex_);
  const auto entry = tasks_.find(&queue);
  Task& task = entry->second.front();
  for (Task* follower : task.followers)
    if (--follower->unfinishedBefore == 0) ready_[follower->rank] = follower;
  awaited_ -= task.isAwaited ? 1 : 0;
  std::erase(running_, &task);
  entry->second.pop_front();
  if (entry->second.empty()) tasks_.erase(entry);
  lastActivity_ = timeNow();
  advance();
}

void Scheduler::demand(std::span<const Point> points) {
  const std::lock_guard lock(mutex_);
  noteHostCall();
  plan(tasksAt(points), true);
}

void Scheduler::poll(std::span<const Point> points) {
  std::unique_lock lock(mutex_);
  std::vector<Task*> tasks = tasksAt(points);
  if (tasks.empty()) return;
  const bool hasInsisted = ++tasks.front()->polls > kPollsRefused || ++fruitlessPolls_ > kMostPollsRefused;
  if (!hasInsisted && !(isRandom_ && random_() % 2 == 0)) return;
  fruitlessPolls_ = 0;
  plan(std::move(tasks), hasInsisted);
  if (Queue::runningHere()) return;
  settled_.wait(lock, [&] { return !isBusy(); });

  // A queue says that a command has finished a moment after the schedule knows.
  if (!tasksAt(points).empty()) return;
  lock.unlock();
  waitForAll(points);
}

void Scheduler::plan(std::vector<Task*> targets, bool areAwaited) {
  for (Task* task : targets)
    if (areAwaited && !std::exchange(task->isAwaited, true)) ++awaited_;

  std::ranges::sort(targets, {}, &Task::priority);
  std::vector<std::pair<Task*, bool>> stack;  // and whether what it follows is planned
  stack.reserve(targets.size());
  for (Task* task : targets) stack.emplace_back(task, false);
  while (!stack.empty()) {
    const auto [task, isExpanded] = stack.back();
    if (task->isPlanned) {
      stack.pop_back();
    } else if (isExpanded) {
      task->isPlanned = true;
      const bool isReady = ready_.erase(task->rank) != 0;
      task->rank = ++planned_;
      if (isReady) ready_[task->rank] = task;
    } else {
      stack.back().second = true;
      const ptrdiff_t first = std::ssize(stack);
      for (Task* earlier : tasksAt(task->follows)) stack.emplace_back(earlier, false);
      std::ranges::sort(stack.begin() + first, stack.end(), {},
                        [](const auto& entry) { return entry.first->priority; });
    }
  }
  advance();
}

bool Scheduler::Task::isBusy() const {
  return wait ? isSatisfied(*wait) : gate ? gate->isOver() : !isStalled;
}

bool Scheduler::isBusy() const { return std::ranges::any_of(running_, &Task::isBusy); }

void Scheduler::advance() {
  while (!isBusy()) {
    // What a stalled command is waiting for may not be in the plan.
    const bool mayImprovise = awaited_ != 0 && !running_.empty();
    if (ready_.empty() || !(ready_.begin()->second->isPlanned || mayImprovise)) return settled_.notify_all();
    Task& task = *ready_.extract(ready_.begin()).mapped();
    const Action& action = task.entry.command.action;
    if (const auto* wait = std::get_if<WaitValueCommand>(&action)) task.wait = *wait;
    task.gate = task.entry.command.gate;
    task.isCallback = std::holds_alternative<HostCommand>(action);
    task.isPlanned = true;
    task.startedAt = timeNow();
    running_.push_back(&task);
    task.queue->post(std::move(task.entry));
  }
}

void Scheduler::stall(Task& task) {
  task.isStalled = true;
  stallPatience_ = std::max(stallPatience_ * 3 / 4, kLeastPatience);
  advance();
}

// Waves also poll each other, so one sign is not enough.
void Scheduler::noteWaiting(const Queue& queue) {
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find_if(running_, [&](const Task* task) { return task->queue.get() == &queue; });
  if (found == running_.end() || (*found)->isStalled || (*found)->isWait()) return;
  Task& task = **found;
  const Time now = timeNow();
  if (!task.waitingSince) task.waitingSince = now;
  if (now - *task.waitingSince >= stallPatience_ / kHintShare) stall(task);
}

bool Scheduler::hasReadyWork() const {
  const std::lock_guard lock(mutex_);
  return !ready_.empty();
}

// A host that comes back as soon as its work has run was waiting for it, and one that does not was just busy.
void Scheduler::noteHostCall() {
  const Time now = timeNow();
  if (std::exchange(ranForIdleHost_, false)) {
    const bool wasWaiting = now - lastActivity_ < std::max<Duration>(hostPatience_ / kHintShare, 10ms);
    hostPatience_ = wasWaiting ? std::max(hostPatience_ / 4, kLeastPatience)
                               : std::min<Duration>(2 * hostPatience_, kFirstPatience);
  }
  lastActivity_ = now;
}

void Scheduler::watch() {
  std::unique_lock lock(mutex_);
  while (!tasks_.empty()) {
    const Duration nap = std::min(hostPatience_, stallPatience_) / kHintShare;
    lock.unlock();
    std::this_thread::sleep_for(nap);
    lock.lock();
    unblock(timeNow());
  }
  isWatched_ = false;
}

void Scheduler::unblock(Time now) {
  const auto isOverdue = [&](const Task* task) {
    return !task->isStalled && !task->isWait() &&
           now - task->startedAt > (task->isCallback ? stallPatience_ : kLongestTurn);
  };
  if (const auto overdue = std::ranges::find_if(running_, isOverdue); overdue != running_.end())
    stall(**overdue);
  advance();
  if (isBusy() || ready_.empty()) return;

  // The host may be watching memory, or waiting for a callback, with or without other calls in between.
  Task* oldest = ready_.begin()->second;
  if (now - lastActivity_ > hostPatience_) {
    std::vector<Task*> ends;
    ends.reserve(tasks_.size());
    for (auto& [queue, tasks] : tasks_) ends.push_back(&tasks.back());
    ranForIdleHost_ = true;
    plan(std::move(ends), true);
  } else if (now - oldest->submittedAt > kLongestHold) {
    plan({&tasks_.at(oldest->queue.get()).back()}, true);
  }
}

}  // namespace wavetank::runtime
