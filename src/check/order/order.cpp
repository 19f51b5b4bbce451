#include "check/order/order.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "check/order/judge.h"
#include "report/sink.h"

namespace wavetank::check {
namespace {

// A longer run of kernels that may all overlap is cut, as if one had waited for those before it.
constexpr size_t kMaxOverlapping = 64;
constexpr size_t kSideEffectsKept = 64;
// Clocks grow with the queues that the host has not waited for, dead ones too, so their number is bounded.
constexpr size_t kMaxUnawaitedTracks = 512;
constexpr uint64_t kStartsBetweenCounts = 128;

// A pointer, so that it needs no destructor.
thread_local const WorkRef* runningCallback = nullptr;

bool overlapsPrevious(const WorkInfo& info, const Work* previous) {
  return info.overlapsKernels && previous && previous->kind == WorkKind::Kernel &&
         previous->overlapped.size() < kMaxOverlapping;
}

}  // namespace

class Order::State {
 public:
  std::recursive_mutex mutex;
  std::vector<OrderListener*> listeners;
  HostClock host;
  Judge judge{host};
  std::map<uint64_t, WorkRef> unawaited;  // the last of each track, by its id
  uint64_t lastTrackId = 0;
  uint64_t lastWorkId = 0;
  uint64_t time = 0;
  uint64_t starts = 0;
  uint64_t forgottenAt = 0;  // the host's time

  Edges strictest() const { return judge.isPedantic() ? kDeliberate : kPromised; }

  void inherit(Work& work, const Work& previous) const {
    work.past = previous.past;
    if (work.stamp.track == previous.stamp.track) return;
    if (work.overlapped.empty()) return gain(work, previous, judge.isPedantic());
    if (!previous.overlapped.empty()) return;
    for (Clock& clock : work.past) clock.join({previous.stamp.track, previous.stamp.tick - 1});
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
      for (const Stamp& stamp : work.overlapped) pass(stamp, edges, sideEffect);
      const uint64_t tick = work.stamp.tick - (itself ? 0 : 1);
      if (tick != 0) pass({work.stamp.track, tick}, edges, sideEffect);
    }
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
  void finish(const WorkRef& work, const Footprint& footprint, const Judging& judging) {
    std::unique_lock lock(mutex);
    for (OrderListener* listener : listeners) listener->ran(work, footprint);
    work->finishedAt = ++time;
    judging();
    host.unpin(work->submittedAt);
    const std::vector<Conflict> conflicts = judge.settle(work.get(), time);
    lock.unlock();
    for (const Conflict& conflict : conflicts) emit(conflict);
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
  if (overlapsPrevious(info, previous.get())) {
    work->stamp.track = makeTrack(track->queue);
    work->overlapped = previous->overlapped;
    work->overlapped.push_back(previous->stamp);
  }
  if (previous && previous->stamp.track != track) state_.unawaited.erase(previous->stamp.track->id);
  static_cast<WorkInfo&>(*work) = std::move(info);
  work->id = ++state_.lastWorkId;
  work->stamp.tick = ++work->stamp.track->lastTick;
  work->submittedAt = state_.host.pin();
  work->previous = std::move(previous);
  work->after = std::move(after);
  state_.unawaited[work->stamp.track->id] = work;
  for (OrderListener* listener : state_.listeners) listener->submitted(work);
  return work;
}

void Order::start(const WorkRef& work) {
  const std::lock_guard lock(state_.mutex);
  if (++state_.starts % kStartsBetweenCounts == 0) state_.forgetIdleTracks();
  if (const WorkRef previous = std::move(work->previous)) state_.inherit(*work, *previous);
  for (Clock& clock : work->past) clock.joinHost(std::max(work->submittedAt, state_.forgottenAt));
  for (const WorkRef& earlier : std::exchange(work->after, {}))
    gain(*work, *earlier, state_.judge.isPedantic());
  work->startedAt = ++state_.time;
  state_.judge.started(work);
  if (work->kind != WorkKind::Callback) return;
  runningCallback = new WorkRef(work);
  state_.hostGains(*work, false, nullptr);
}

void Order::finish(const WorkRef& work, const Footprint& footprint) {
  if (work->kind == WorkKind::Callback) delete std::exchange(runningCallback, nullptr);
  state_.finish(work, footprint, [&] { state_.judge.touched(work, footprint); });
}

void Order::finishAllocate(const WorkRef& work, const BlockRef& block) {
  state_.finish(work, {}, [&] { state_.judge.allocated(work, block); });
}

void Order::finishRelease(const WorkRef& work, const BlockRef& block) {
  state_.finish(work, {}, [&] { state_.judge.freed(work, work->origin, block, state_.time); });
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
  return works;
}

bool Order::isAwaited(const Work& work) {
  const std::lock_guard lock(state_.mutex);
  return work.stamp.track->passedAt(state_.host.time(), state_.strictest()) >= work.stamp.tick;
}

void Order::hostWaited(std::span<const WorkRef> works, const Origin* sideEffect) {
  const std::lock_guard lock(state_.mutex);
  // The latest first: it often covers the rest.
  for (auto work = works.rbegin(); work != works.rend(); ++work)
    if (!isAwaited(**work)) state_.hostGains(**work, true, sideEffect);
}

void Order::hostReadFlagOf(const WorkRef& work) {
  const std::lock_guard lock(state_.mutex);
  if (work->finishedAt == 0) state_.judge.handedToHost(*work);
  state_.hostGains(*work, true, nullptr);
}

void Order::hostFrees(const BlockRef& block, const Origin& origin) {
  std::unique_lock lock(state_.mutex);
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
