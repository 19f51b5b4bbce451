#include "engine/dispatch.h"

#include <algorithm>
#include <bit>

#include "engine/faults.h"
#include "engine/resident_group.h"

namespace wavetank::engine {
namespace {

using Clock = std::chrono::steady_clock;
using Groups = std::vector<std::unique_ptr<ResidentGroup>>;

// Few enough to balance the threads, and enough that they seldom meet at the counter.
constexpr uint64_t kLargestClaim = 128;
constexpr uint64_t kClaimsEachThread = 4;
// A group is parked after this many rounds in which one of its waves used up its budget.
constexpr int kRoundsOfWaiting = 4;
constexpr uint64_t kStepsEachCharge = 4096;
constexpr size_t kSpareGroupsKept = 4;

thread_local Groups spareGroups;

}  // namespace

// One thread's share of a launch.
class Dispatch::Worker {
 public:
  Worker(Dispatch& dispatch, HelperPool::Offer* offer) : d_(dispatch), offer_(offer) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (idle_ != nullptr) retire(std::move(idle_));
    if (spareGroups.size() > kSpareGroupsKept) spareGroups.resize(kSpareGroupsKept);
  }

  Outcome run() {
    if (std::optional<Fault> fault = catchFaults(inWave_, [this] { runGroups(); })) stop(std::move(*fault));
    return std::move(outcome_);
  }

 private:
  static void retire(std::unique_ptr<ResidentGroup> group) {
    group->release();
    spareGroups.push_back(std::move(group));
  }

  bool isStopped() const { return d_.stopped_.load(std::memory_order_relaxed); }

  void runGroups() {
    while (!isStopped()) {
      // Parked groups may be waiting for ones that have not started, so more start while none ends.
      bool started = false;
      for (size_t parks = parked_.size() / 2 + 1; parks > 0 && !isStopped() && takeGroup();) {
        started = true;
        if (startGroup()) {
          if (parked_.empty()) continue;
          break;
        }
        d_.parkedWaves_ += idle_->group().waveCount;
        parked_.push_back(std::move(idle_));
        parks--;
      }
      if (parked_.empty()) return;
      askForHelp();
      // Whatever they are waiting for is on another thread, which may need this core.
      if (resumeParked() || started) continue;
      if ((std::exchange(calledToPoll_, false) || d_.entry_.polls) && d_.launch_.onPolling)
        d_.launch_.onPolling();
      std::this_thread::yield();
    }
  }

  // Returns whether any ended.
  bool resumeParked() {
    for (size_t i = 0; i < parked_.size() && !isStopped(); i++) {
      if (!takeTurn(*parked_[i])) continue;
      d_.parkedWaves_ -= parked_[i]->group().waveCount;
      retire(std::move(parked_[i]));
    }
    return std::erase(parked_, nullptr) != 0;
  }

  void askForHelp() {
    if (offer_ == nullptr || offer_->isOpen()) return;
    if (Clock::now() - began_ > kBriefLaunch) offer_->open(d_.groupCount_ - 1);
  }

  bool takeGroup() {
    if (claimed_ > 0) {
      claimed_--;
      for (size_t axis = 0; axis < id_.size() && ++id_[axis] == d_.groupsOnAxis_[axis]; axis++) id_[axis] = 0;
      return true;
    }
    const uint64_t next = d_.nextGroup_.load(std::memory_order_relaxed);
    if (next >= d_.groupCount_ || (!parked_.empty() && d_.parkedWaves_ >= d_.launch_.residentWaves))
      return false;
    askForHelp();
    uint64_t count =
        std::min((d_.groupCount_ - next) / ((d_.pool_.size() + 1) * kClaimsEachThread), kLargestClaim);
    // Groups that wait for each other need their neighbours in flight. A lone thread looks at the time often.
    if (d_.entry_.polls || !parked_.empty()) count = 1;
    if (offer_ != nullptr && !offer_->isOpen()) count = std::min(count, next);
    count = std::max<uint64_t>(count, 1);
    uint64_t first = d_.nextGroup_.fetch_add(count, std::memory_order_relaxed);
    if (first >= d_.groupCount_) return false;
    claimed_ = std::min(count, d_.groupCount_ - first) - 1;
    for (size_t axis = 0; axis < id_.size(); axis++) {
      id_[axis] = first % d_.groupsOnAxis_[axis];
      first /= d_.groupsOnAxis_[axis];
    }
    return true;
  }

  // Runs the group that was taken, in `idle_`. Returns whether it ended.
  bool startGroup() {
    if (idle_ == nullptr) {
      if (spareGroups.empty()) spareGroups.push_back(std::make_unique<ResidentGroup>());
      idle_ = std::move(spareGroups.back());
      spareGroups.pop_back();
      idle_->prepare(d_.launch_);
    }
    idle_->start(id_, d_.entry_, codeFor(d_.entry_));
    return takeTurn(*idle_);
  }

  const jit::CompiledCode* codeFor(const Routine& routine) {
    const jit::CompiledCode* code = routine.compiled.load(std::memory_order_acquire);
    (code != nullptr ? outcome_.compiled : outcome_.interpreted) = true;
    return code;
  }

  // Returns whether the group ended.
  bool takeTurn(ResidentGroup& group) {
    running_ = &group;
    Relay& relay = group.relay();
    for (int rounds = 0; rounds < kRoundsOfWaiting;) {
      uint32_t yielded = 0;
      uint32_t atBarrier = group.atBarrier;
      uint32_t unnoted = group.runnable;
      relay.stops = group.isInStep() ? Relay::kEitherStop : 0;
      for (uint32_t left = group.runnable; left != 0; left &= left - 1) {
        Stop stop = enter(group[std::countr_zero(left)]);
        const uint32_t index = relay.runner->index;
        const uint32_t passed = left & ((1U << index) - 1);
        if (std::exchange(relay.stops, 0) == bitOf(Stop::Barrier)) atBarrier |= passed;
        left &= ~passed;
        if (stop > Stop::Barrier) stop = carryOn(group[index], stop);
        if (stop == Stop::Barrier) atBarrier |= left & -left;
        if (stop == Stop::Trap) return finish(group);
        if (stop != Stop::Yield) continue;
        yielded |= left & -left;
        if (group.observer() == nullptr) continue;
        noteStops(group, std::exchange(unnoted, left & (left - 1)) & ~left, atBarrier);
        group.observer()->pause(index, [&] { return group[index].digest(); });
      }
      if (group.observer() != nullptr) noteStops(group, unnoted, atBarrier);
      group.runnable = yielded != 0 ? yielded : atBarrier;
      group.atBarrier = yielded != 0 ? atBarrier : 0;
      if (group.runnable == 0) return finish(group);
      if (yielded != 0)
        rounds++;
      else if (group.observer() != nullptr)
        group.observer()->openBarrier();
    }
    return false;
  }

  // Each of the waves has ended, or is at a barrier.
  static void noteStops(ResidentGroup& group, uint32_t waves, uint32_t atBarrier) {
    ir::Stops stops{waves & ~atBarrier, waves & atBarrier, {}};
    for (uint32_t left = stops.atBarrier; left != 0; left &= left - 1)
      stops.barrierPcs[std::countr_zero(left)] = group[std::countr_zero(left)].wave.pc;
    group.observer()->noteStops(stops);
  }

  static bool finish(ResidentGroup& group) {
    if (group.observer() != nullptr) group.observer()->end();
    return true;
  }

  [[gnu::always_inline]] Stop enter(ResidentGroup::WaveState& state) {
    Wave& wave = state.wave;
    wave.group->relay.runner = &wave;
    inWave_ = true;
    const Stop stop = state.entry != nullptr ? state.entry(&wave, wave.frame, wave.group) : interpret(state);
    inWave_ = false;
    return stop;
  }

  // Gives End, Barrier, Yield or Trap.
  Stop carryOn(ResidentGroup::WaveState& state, Stop stop) {
    for (; stop > Stop::Barrier; stop = enter(state)) {
      if (stop == Stop::Trap) {
        trap(state);
        return stop;
      }
      if (stop == Stop::Jump) jump(state);
      if (state.wave.budget > 0) continue;
      state.wave.budget = kWaveBudget;
      return Stop::Yield;
    }
    return stop;
  }

  Stop interpret(ResidentGroup::WaveState& state) {
    const Stop stop = interp::interpret(state.routine->bytecode, state.wave, steps_);
    inWave_ = false;
    if (steps_ >= kStepsEachCharge) d_.routines_.charge(*state.routine, std::exchange(steps_, 0));
    return stop;
  }

  void jump(ResidentGroup::WaveState& state) {
    Routine& next = d_.routines_.at(state.wave.detail - d_.launch_.imageBase, *state.wave.registers);
    state.written.add(state.routine->written);
    state.enter(next, codeFor(next));
    running_->hasJumped = true;
    calledToPoll_ |= next.synchronizes;
    state.wave.budget -= kJumpCost;
  }

  void trap(const ResidentGroup::WaveState& state) {
    const ir::Trap& trap = state.routine->traps.at(state.wave.detail);
    Fault fault;
    fault.kind = trap.kind == ir::Trap::Kind::Abort ? Fault::Kind::Abort : Fault::Kind::Unsupported;
    fault.message = trap.message;
    stop(std::move(fault));
  }

  void stop(Fault fault) {
    const Wave& wave = *running_->relay().runner;
    fault.pc = wave.pc;
    fault.wave = wave.index;
    std::ranges::copy(wave.group->id, fault.group.begin());
    outcome_.fault = std::move(fault);
    d_.stopped_ = true;
  }

  Dispatch& d_;
  HelperPool::Offer* offer_;  // on the launch's own thread, if helpers could be of use
  Clock::time_point began_ = Clock::now();
  std::array<uint32_t, 3> id_{};  // of the group last taken
  uint64_t claimed_ = 0;          // how many after it are this thread's too
  std::unique_ptr<ResidentGroup> idle_;
  Groups parked_;
  ResidentGroup* running_ = nullptr;
  volatile bool inWave_ = false;
  bool calledToPoll_ = false;
  // Carried over from launch to launch, so that many small ones count too.
  static thread_local inline uint64_t steps_ = 0;
  Outcome outcome_;
};

Dispatch::Dispatch(const Launch& launch, Routines& routines, HelperPool& pool)
    : launch_(launch), routines_(routines), pool_(pool), entry_(routines.entry(GroupShape::of(launch))) {
  for (size_t axis = 0; axis < groupsOnAxis_.size(); axis++) {
    groupsOnAxis_[axis] = (launch.gridSize[axis] - 1) / launch.groupSize[axis] + 1;
    groupCount_ *= groupsOnAxis_[axis];
  }
}

Outcome Dispatch::run(bool expectBrief) {
  installFaultHandlers();
  {
    HelperPool::Offer offer(pool_, [this] { work(nullptr); });
    const bool canShare = pool_.size() > 0 && groupCount_ > 1;
    if (canShare && !expectBrief) offer.open(groupCount_ - 1);
    work(canShare ? &offer : nullptr);
  }
  if (failure_) std::rethrow_exception(failure_);
  return std::move(outcome_);
}

void Dispatch::work(HelperPool::Offer* offer) {
  try {
    Outcome outcome = Worker(*this, offer).run();
    const std::lock_guard lock(mutex_);
    outcome_.interpreted |= outcome.interpreted;
    outcome_.compiled |= outcome.compiled;
    if (!outcome_.fault) outcome_.fault = std::move(outcome.fault);
  } catch (...) {
    stopped_ = true;
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }
}

}  // namespace wavetank::engine
