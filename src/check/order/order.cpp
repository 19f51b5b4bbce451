#include "check/order/order.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "check/order/advisor.h"
#include "check/order/fences.h"
#include "check/order/judge.h"
#include "report/sink.h"

namespace wavetank::check {
namespace {

constexpr size_t kSideEffectsKept = 64;
// Clocks grow with the queues that the host has not waited for, dead ones too, so their number is bounded.
constexpr size_t kMaxUnawaitedTracks = 512;
constexpr uint64_t kStartsBetweenCounts = 128;

// A pointer, so that it needs no destructor.
thread_local const WorkRef* runningCallback = nullptr;
thread_local Work* runningWork = nullptr;

// An allocation or a free conflicts with every use of the block.
Footprint wholeOf(const BlockRef& block) {
  return {{.block = block, .writes = true, .ranges = {{block->base, block->base + block->size}}}};
}

}  // namespace

class Order::State {
 public:
  std::recursive_mutex mutex;
  std::vector<OrderListener*> listeners;
  HostClock host;
  Judge judge{host};
  FenceCheck fences;
  std::optional<Advisor> advisor;
  std::vector<PageWatcher*> pageWatchers{&fences};
  std::map<uint64_t, WorkRef> unawaited;  // the last of each track, by its id
  uint64_t lastTrackId = 0;
  uint64_t lastWorkId = 0;
  uint64_t time = 0;
  uint64_t starts = 0;
  uint64_t forgottenAt = 0;  // the host's time

  Edges strictest() const { return judge.isPedantic() ? kDeliberate : kPromised; }

  bool isAdvising() const { return advisor && advisor->isOn(); }
  bool hasPassed(const Work& work) const {
    return work.stamp.track->passedAt(host.time(), strictest()) >= work.stamp.tick;
  }

  void pass(const Stamp& stamp, Edges edges, const Origin* sideEffect) {
    if (!host.pass(stamp, edges)) return;
    Track& track = *stamp.track;
    if (edges == strictest()) {
      const auto last = unawaited.find(track.id);
      if (last != unawaited.end() && last->second->stamp.tick <= stamp.tick) unawaited.erase(last);
    }
    if (edges != kPromised) return;
    if (sideEffect && judge.isPedantic()) {
      if (track.sideEffects.size() == kSideEffectsKept) track.sideEffects.erase(track.sideEffects.begin());
      track.sideEffects.push_back({stamp.tick, *sideEffect});
    }
    for (OrderListener* listener : listeners) listener->hostPassed(track);
  }

  void hostGains(const Work& work, bool itself, const Origin* sideEffect) {
    for (const Edges edges : {kPromised, kDeliberate}) {
      if (edges == kDeliberate && (sideEffect || !judge.isPedantic())) continue;
      const Clock past = work.past[edges];  // a listener may come back and change it
      for (const Stamp& stamp : past.stamps()) pass(stamp, edges, sideEffect);
      const uint64_t tick = work.stamp.tick - (itself ? 0 : 1);
      if (tick != 0) pass({work.stamp.track, tick}, edges, sideEffect);
    }
  }

  void hostWaited(std::span<const WorkRef> works, const Origin* sideEffect, const Origin* asked) {
    const std::lock_guard lock(mutex);
    // Advice must not leave a program with what --pedantic reports.
    if (advisor && !(sideEffect && judge.isPedantic())) advisor->hostWaits(works, asked);
    // The latest first: it often covers the rest.
    for (auto work = works.rbegin(); work != works.rend(); ++work)
      if (!hasPassed(**work)) hostGains(**work, true, sideEffect);
    if (advisor) advisor->hostHasWaited();
  }

  // Acts as if the host had waited for the queues that have been idle longest, which invents no race.
  void forgetIdleTracks() {
    if (unawaited.size() <= kMaxUnawaitedTracks) return;
    std::vector<WorkRef> idle;
    for (const auto& [id, work] : unawaited)
      if (work->finishedAt != 0) idle.push_back(work);
    if (idle.size() <= kMaxUnawaitedTracks) return;
    std::ranges::sort(idle, {}, &Work::id);
    idle.resize(idle.size() - kMaxUnawaitedTracks / 2);
    for (const WorkRef& work : idle) hostGains(*work, true, nullptr);
    forgottenAt = host.time();
    report::noteReducedCoverage(
        "stream-race, host-race: over 512 streams were used with no wait by the host, and those idle longest "
        "were taken as waited for");
  }

  // Findings are emitted outside the lock, since naming their lines is slow and may end the run.
  template <class Judging>
  void finish(const WorkRef& work, const Footprint& footprint, const Judging& judging,
              const BlockRef& whole = nullptr) {
    runningWork = nullptr;
    std::unique_lock lock(mutex);
    if (advisor) advisor->ran(*work, whole ? wholeOf(whole) : footprint);
    fences.ran(work, footprint);
    for (OrderListener* listener : listeners) listener->ran(work, footprint);
    work->finishedAt = ++time;
    judging();
    host.unpin(work->submittedAt);
    const std::vector<Conflict> conflicts = judge.settle(work.get(), time);
    lock.unlock();
    for (const Conflict& conflict : conflicts) emit(conflict);
    fences.report();
  }
};

Order::Order() : state_(*new State) {}

Order& Order::get() {
  static auto* const order = new Order;
  return *order;
}

void Order::setPedantic(bool pedantic) {
  const std::lock_guard lock(state_.mutex);
  state_.judge.setPedantic(pedantic);
}

void Order::startAdvising() {
  const std::lock_guard lock(state_.mutex);
  state_.pageWatchers.push_back(&state_.advisor.emplace());
}

void Order::checkFences() { state_.fences.turnOn(); }

std::span<PageWatcher* const> Order::pageWatchers() const { return state_.pageWatchers; }

void Order::listen(OrderListener& listener) {
  const std::lock_guard lock(state_.mutex);
  state_.listeners.push_back(&listener);
}

TrackRef Order::makeTrack(QueueInfo queue) {
  auto track = std::make_shared<Track>();
  track->queue = std::move(queue);
  const std::lock_guard lock(state_.mutex);
  track->id = ++state_.lastTrackId;
  return track;
}

WorkRef Order::submit(WorkInfo info, const TrackRef& track, WorkRef previous, std::vector<WorkRef> after) {
  auto work = std::make_shared<Work>();
  const std::lock_guard lock(state_.mutex);
  work->stamp.track = track;
  static_cast<WorkInfo&>(*work) = std::move(info);
  work->id = ++state_.lastWorkId;
  work->stamp.tick = ++work->stamp.track->lastTick;
  work->submittedAt = state_.host.pin();
  work->previous = std::move(previous);
  work->after = std::move(after);
  state_.unawaited[work->stamp.track->id] = work;
  if (state_.advisor) state_.advisor->submitted(work);
  for (OrderListener* listener : state_.listeners) listener->submitted(work);
  return work;
}

void Order::open(const WorkRef& gate, std::span<const WorkRef> openers, bool byHost) {
  const std::lock_guard lock(state_.mutex);
  gate->after.insert(gate->after.end(), openers.begin(), openers.end());
  gate->isOpenedByHost = byHost;
}

void Order::start(const WorkRef& work) {
  const std::lock_guard lock(state_.mutex);
  if (++state_.starts % kStartsBetweenCounts == 0) state_.forgetIdleTracks();
  if (const WorkRef previous = std::move(work->previous)) {
    work->past = previous->past;
    if (state_.isAdvising()) Advisor::follows(*work, *previous);
  }
  const uint64_t hostTime = work->isOpenedByHost ? state_.host.time() : work->submittedAt;
  for (Clock& clock : work->past) clock.joinHost(std::max(hostTime, state_.forgottenAt));
  for (const WorkRef& earlier : std::exchange(work->after, {})) {
    gain(*work, *earlier, state_.judge.isPedantic());
    if (state_.isAdvising()) Advisor::follows(*work, *earlier);
  }
  work->startedAt = ++state_.time;
  work->stamp.track->lastStarted = work;
  runningWork = work.get();
  state_.judge.started(work);
  state_.fences.started(*work);
  if (work->kind != WorkKind::Callback) return;
  runningCallback = new WorkRef(work);
  state_.hostGains(*work, false, nullptr);
}

void Order::noteUnseenEffects() {
  if (runningWork) runningWork->hasUnseenEffects = true;
}

void Order::finish(const WorkRef& work, const Footprint& footprint) {
  if (work->kind == WorkKind::Callback) delete std::exchange(runningCallback, nullptr);
  state_.finish(work, footprint, [&] { state_.judge.touched(work, footprint); });
}

void Order::finishAllocate(const WorkRef& work, const BlockRef& block) {
  state_.finish(work, {}, [&] { state_.judge.allocated(work, block); }, block);
}

void Order::finishRelease(const WorkRef& work, const BlockRef& block) {
  state_.finish(work, {}, [&] { state_.judge.freed(work, work->origin, block, state_.time); }, block);
}

void Order::finishWriteValue(const WorkRef& work, const Footprint& word, uint64_t value) {
  state_.finish(work, word, [&] {
    state_.judge.touched(work, word);
    for (const Touch& touch : word) state_.judge.signalled(work, touch, value);
  });
}

void Order::finishWaitValue(const WorkRef& work, const Footprint& word, uint64_t found,
                            const std::function<bool(uint64_t)>& satisfies) {
  state_.finish(work, word, [&] {
    const WorkRef writer = word.empty() ? nullptr : state_.judge.signalOf(word.front(), found, satisfies);
    if (writer) gain(*work, *writer, state_.judge.isPedantic());
    state_.judge.touched(work, word, !writer);
  });
}

std::vector<WorkRef> Order::unawaited(uint32_t device) {
  std::vector<WorkRef> works;
  const std::lock_guard lock(state_.mutex);
  for (const auto& [id, work] : state_.unawaited)
    if (work->stamp.track->queue.device == device) works.push_back(work);
  if (state_.advisor) std::ranges::copy(state_.advisor->unawaited(device), std::back_inserter(works));
  return works;
}

std::vector<WorkRef> Order::lastStarted() {
  std::vector<WorkRef> works;
  const std::lock_guard lock(state_.mutex);
  for (const auto& [id, last] : state_.unawaited)
    if (WorkRef work = last->stamp.track->lastStarted.lock()) works.push_back(std::move(work));
  return works;
}

WorkRef Order::headBefore(WorkRef work) {
  const std::lock_guard lock(state_.mutex);
  const auto isUnfinished = [](const WorkRef& other) { return other && other->finishedAt == 0; };
  while (true) {
    const auto other = std::ranges::find_if(work->after, isUnfinished);
    if (other == work->after.end() && !isUnfinished(work->previous)) return work;
    work = WorkRef(other != work->after.end() ? *other : work->previous);
  }
}

bool Order::isAwaited(const Work& work) {
  const std::lock_guard lock(state_.mutex);
  return state_.hasPassed(work) && (!state_.advisor || state_.advisor->isAwaited(work));
}

void Order::hostWaited(std::span<const WorkRef> works, const Origin* sideEffect) {
  state_.hostWaited(works, sideEffect, nullptr);
}

void Order::hostAskedToWait(std::span<const WorkRef> works, const Origin& origin) {
  state_.hostWaited(works, nullptr, &origin);
}

void Order::hostReliesOn(std::span<const WorkRef> works) {
  if (!state_.advisor) return;
  const std::lock_guard lock(state_.mutex);
  state_.advisor->hostReliesOn(works);
}

void Order::reportAdvice() {
  if (state_.isAdvising()) {
    reportNeedless(state_.advisor->waits());
  } else if (state_.advisor) {
    report::noteReducedCoverage(
        "needless-sync: no advice is given for a program that uses over 1024 streams");
  }
}

void Order::hostReadFlagOf(const WorkRef& work) {
  const std::lock_guard lock(state_.mutex);
  if (work->finishedAt == 0) state_.judge.handedToHost(*work);
  state_.hostGains(*work, true, nullptr);
}

void Order::hostSawStart(const WorkRef& work) {
  const std::lock_guard lock(state_.mutex);
  if (work->startedAt != 0) return state_.hostGains(*work, false, nullptr);
  for (const WorkRef& earlier : work->after) state_.hostGains(*earlier, true, nullptr);
  if (work->previous) state_.hostGains(*work->previous, true, nullptr);
}

void Order::hostFrees(const BlockRef& block, const Origin& origin) {
  std::unique_lock lock(state_.mutex);
  if (state_.advisor) state_.advisor->hostFrees(*block);
  state_.judge.freed(nullptr, origin, block, ++state_.time);
  const std::vector<Conflict> conflicts = state_.judge.settle(nullptr, state_.time);
  lock.unlock();
  for (const Conflict& conflict : conflicts) emit(conflict);
}

bool Order::follows(const Work& later, const Work& earlier) {
  const std::lock_guard lock(state_.mutex);
  return later.follows(earlier.stamp);
}

const WorkRef& Order::callbackHere() {
  static const WorkRef none;
  return runningCallback ? *runningCallback : none;
}

}  // namespace wavetank::check
