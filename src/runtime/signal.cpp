#include "runtime/signal.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "runtime/futex.h"
#include "runtime/host_wait.h"
#include "runtime/ordering.h"
#include "runtime/progress.h"
#include "runtime/queue.h"
#include "runtime/scheduler.h"
#include "runtime/signal_deadlock.h"
#include "runtime/timeline.h"
#include "runtime/workers.h"

namespace wavetank::runtime {
namespace {

using Clock = std::chrono::steady_clock;

// A plain store changes a signal without waking anybody, so no sleep is long.
constexpr std::chrono::microseconds kFirstNap{100};
constexpr std::chrono::microseconds kLongestNap{10000};

std::atomic<uint32_t> wakes = 0;
std::atomic<uint32_t> sleepers = 0;
std::atomic<uint64_t> changes = 0;

// Which kernel it was is unknown, so it is taken to be any that could.
void followKernels() {
  for (const check::WorkRef& work : order().lastStarted()) order().hostReadFlagOf(work);
}

}  // namespace

void wakeSignalWaiters() {
  ++wakes;
  if (sleepers != 0) wakeAll(wakes);
}

Signal::Signal(int64_t& word, std::string name, report::TraceRef createdAt)
    : word_(word),
      name_(std::move(name)),
      createdAt_(createdAt),
      keepsCommands_(isChecked() || Scheduler::get() || kHasTimeline),
      known_{.value = word} {}

int64_t Signal::peek() const { return std::atomic_ref(word_).load(); }

Signal::Sight Signal::look() {
  const std::lock_guard lock(mutex_);
  Sight sight = known_;
  sight.value = peek();
  sight.isByKernel |= sight.value != known_.value;
  return sight;
}

int64_t Signal::load() {
  if (!keepsCommands_) return peek();
  urge(expected());
  const Sight sight = look();
  hostHasSeen(sight.commands);
  if (sight.isByKernel && isChecked()) followKernels();
  return sight.value;
}

int64_t Signal::exchange(const std::function<int64_t(int64_t)>& next) {
  int64_t old = peek();
  while (!std::atomic_ref(word_).compare_exchange_weak(old, next(old))) continue;
  known_.isByKernel |= old != known_.value;
  known_.value = next(old);
  known_.changedAt = ++changes;
  return old;
}

void Signal::retire() {
  if (keepsCommands_) hostReliesOn(look().commands);
}

void Signal::store(int64_t value) {
  retire();
  std::unique_lock lock(mutex_);
  exchange([&](int64_t /*old*/) { return value; });
  known_.commands.clear();
  known_.isByKernel = false;
  ++known_.hostChanges;
  lock.unlock();
  wakeSignalWaiters();
}

int64_t Signal::change(const std::function<int64_t(int64_t)>& next) {
  std::unique_lock lock(mutex_);
  const int64_t old = exchange(next);
  ++known_.hostChanges;
  lock.unlock();
  wakeSignalWaiters();
  return old;
}

void Signal::expect(const Point& command) {
  if (!keepsCommands_) return;
  const std::lock_guard lock(mutex_);
  std::erase_if(expected_, [&](const Point& known) {
    return known.reached() || (known.queue == command.queue && known.count < command.count);
  });
  expected_.push_back(command);
}

std::vector<Point> Signal::expected() {
  const std::lock_guard lock(mutex_);
  std::erase_if(expected_, [](const Point& known) { return known.reached(); });
  return expected_;
}

void Signal::complete(const Point& command) {
  std::unique_lock lock(mutex_);
  if (keepsCommands_) {
    std::erase_if(known_.commands, [&](const Point& known) { return known.queue == command.queue; });
    known_.commands.push_back(command);
  }
  exchange([](int64_t old) { return static_cast<int64_t>(static_cast<uint64_t>(old) - 1); });
  lock.unlock();
  wakeSignalWaiters();
}

bool SignalTest::holds(int64_t found) const {
  switch (condition) {
    case Condition::Equal: return (found & mask) == value;
    case Condition::NotEqual: return (found & mask) != value;
    case Condition::Less: return (found & mask) < value;
    case Condition::AtLeast: break;
  }
  return (found & mask) >= value;
}

std::string SignalTest::describe() const {
  constexpr std::array kWords{"", "other than ", "less than ", "at least "};
  return fmt::format("{} to be {}{} (it is {})", signal->name(), kWords.at(static_cast<size_t>(condition)),
                     value, signal->peek() & mask);
}

SignalWait::SignalWait(std::vector<SignalTest> tests, Needs needs)
    : tests_(std::move(tests)), needs_(needs), sights_(tests_.size()) {
  if (!isChecked()) return;
  for (const SignalTest& test : tests_) hostChangesBefore_.push_back(test.signal->look().hostChanges);
}

bool SignalWait::isOver() {
  const std::lock_guard lock(mutex_);
  if (isOver_) return true;
  std::optional<Signal::Sight>* first = nullptr;
  for (size_t i = 0; i < tests_.size(); ++i) {
    if (sights_[i] || !tests_[i].holds(tests_[i].signal->peek())) continue;
    Signal::Sight sight = tests_[i].signal->look();
    if (!tests_[i].holds(sight.value)) continue;
    // Of several, only the earliest counts, as it would have for a quicker waiter.
    if (needs_ == Needs::Any && first) {
      if ((*first)->changedAt <= sight.changedAt) continue;
      first->reset();
    }
    first = &(sights_[i] = std::move(sight));
  }
  const auto isPassed = [](const auto& sight) { return sight.has_value(); };
  return isOver_ = needs_ == Needs::Any ? first != nullptr : std::ranges::all_of(sights_, isPassed);
}

void SignalWait::cancel() {
  std::unique_lock lock(mutex_);
  isOver_ = true;
  lock.unlock();
  wakeSignalWaiters();
}

std::vector<SignalTest> SignalWait::unpassed() {
  const std::lock_guard lock(mutex_);
  std::vector<SignalTest> tests;
  for (size_t i = 0; i < tests_.size() && !isOver_; ++i)
    if (!sights_[i] && !tests_[i].holds(tests_[i].signal->peek())) tests.push_back(tests_[i]);
  return tests;
}

std::vector<Point> SignalWait::expected() {
  std::vector<Point> points;
  for (const SignalTest& test : unpassed())
    std::ranges::move(test.signal->expected(), std::back_inserter(points));
  return points;
}

bool SignalWait::sleepUntilOver(Deadline deadline, const std::function<void()>& meanwhile) {
  meanwhile();
  if (isOver()) return true;
  if (Clock::now() >= deadline) return false;
  for (std::chrono::microseconds nap = kFirstNap;; nap = std::min(2 * nap, kLongestNap)) {
    const uint32_t seen = wakes;
    if (isOver()) return true;
    if (Clock::now() >= deadline) return false;
    if (nap == kFirstNap && spinUntil([&] { return wakes != seen; })) continue;
    ++sleepers;
    sleepOn(wakes, seen, std::min(deadline, Clock::now() + nap));
    --sleepers;
    meanwhile();
  }
}

// `call` is null for a wait that the program cannot leave out.
SignalWait::Passed SignalWait::passHost(const char* call) {
  const auto sight = std::ranges::find_if(sights_, [](const auto& seen) { return seen.has_value(); });
  const Signal::Sight seen = sight->value_or(Signal::Sight{});
  if (call) {
    hostWaits(seen.commands, HostWait::Asked, call);
  } else {
    hostHasSeen(seen.commands);
  }
  if (seen.isByKernel && isChecked()) followKernels();
  return {static_cast<size_t>(sight - sights_.begin()), seen.value};
}

std::optional<SignalWait::Passed> SignalWait::holdHost(Deadline deadline, const char* call) {
  std::optional<BlockedHost> blocked;
  std::optional<StuckWait> stuck;
  if (deadline == Deadline::max() && isChecked() && !Queue::runningHere() && !isOver()) {
    blocked.emplace();
    stuck.emplace(*this, check::Origin{call, report::hostTrace()});
  }
  Stillness stillness;
  std::vector<Point> demanded;
  const bool isOverInTime = sleepUntilOver(deadline, [&] {
    if (stuck && stillness.hasLasted() && !isOver()) stopAtStuckWaits();
    Scheduler* scheduler = Scheduler::get();
    if (!scheduler) return;
    std::vector<Point> points = expected();
    const auto isSame = [](const Point& a, const Point& b) {
      return a.queue == b.queue && a.count == b.count;
    };
    if (!points.empty() && !std::ranges::equal(points, demanded, isSame)) scheduler->demand(points);
    demanded = std::move(points);
  });
  if (!isOverInTime) return std::nullopt;
  // A wait for others' changes, or for one of several, does more than order commands.
  const bool isForCommands = tests_.size() == 1 && sights_.front() && !sights_.front()->commands.empty();
  return passHost(isForCommands ? call : nullptr);
}

std::optional<SignalWait::Passed> SignalWait::watch(Deadline deadline) {
  if (!sleepUntilOver(deadline, [] {})) return std::nullopt;
  return passHost(nullptr);
}

std::vector<Point> SignalWait::holdQueue(const check::WorkRef& gate) {
  std::optional<StuckWait> stuck;
  if (gate) stuck.emplace(*this, gate);
  sleepUntilOver(Deadline::max(), [&] {
    if (stuck && !isOver() && Progress::here()->isHopeless() && !isOver()) stopAtStuckWaits();
  });

  std::vector<Point> openers;
  std::vector<check::WorkRef> works;
  bool isByHost = false;
  for (size_t i = 0; i < sights_.size(); ++i) {
    const Signal::Sight sight = sights_[i].value_or(Signal::Sight{});
    openers.insert(openers.end(), sight.commands.begin(), sight.commands.end());
    if (!gate || !sights_[i]) continue;
    isByHost |= sight.isByKernel || sight.hostChanges != hostChangesBefore_[i];
    if (sight.isByKernel) works = order().lastStarted();
  }
  if (!gate) return openers;
  for (const Point& point : openers) works.push_back(point.work);
  order().open(gate, works, isByHost);
  return openers;
}

}  // namespace wavetank::runtime
