#include "check/order/judge.h"

#include <algorithm>
#include <utility>

#include "report/atomic_calls.h"
#include "report/sink.h"

namespace wavetank::check {
namespace {

using Act = Side::Act;

constexpr size_t kSignalsKept = 256;

bool overlap(std::span<const Range> a, std::span<const Range> b) {
  return std::ranges::any_of(a, [&](const Range& range) {
    const auto next = std::ranges::upper_bound(b, range.start, {}, &Range::end);
    return next != b.end() && next->start < range.end;
  });
}

// A compare-and-swap that starts from a loaded guess, in a kernel with no fence, is only a float's addition.
bool onlyAddsUp(const Touch& touch, const Footprint& footprint) {
  const auto seeds = [&](const Touch& other) {
    return other.isSync && other.isBlind && !other.writes &&
           overlap(touch.ranges.list(), other.ranges.list());
  };
  return touch.writes && std::ranges::any_of(footprint, seeds) &&
         std::ranges::none_of(footprint, &Touch::publishes);
}

Manner mannerOf(const Touch& touch, const Footprint& footprint) {
  const bool observes = touch.isSync && !touch.isBlind && !onlyAddsUp(touch, footprint);
  const auto rewrites = [&](const Touch& other) {
    return other.writes && other.block == touch.block && overlap(touch.ranges.list(), other.ranges.list());
  };
  return {.site = touch.site,
          .writes = touch.writes,
          .isSync = touch.isSync,
          .mayBeFlag = touch.mayBeFlag,
          .publishes = touch.publishes,
          .observes = observes,
          .onlyReads = observes && std::ranges::none_of(footprint, rewrites)};
}

bool isFlagFor(const Manner& store, const Manner& reader) {
  return store.mayBeFlag && reader.isSync && (!reader.writes || (store.publishes && reader.observes));
}

bool conflicts(const Manner& a, const Manner& b) {
  return (a.writes || b.writes) && !(a.isSync && b.isSync) && !isFlagFor(a, b) && !isFlagFor(b, a);
}

Manner mannerInSource(Manner manner) {
  manner.isSync = manner.isSync || (manner.mayBeFlag && report::isAtomicInSource(manner.site));
  return manner;
}

bool handsOver(const Manner& writer, const Manner& observer) {
  return writer.writes && observer.observes && !conflicts(writer, observer);
}

// Kernels that merely share a counter exchange nothing of their own, unless a fence says so.
bool handsOverItself(const Manner& writer, const Manner& observer) {
  return writer.publishes || observer.onlyReads;
}

void gainInto(Clock& clock, Edges edges, const Work& earlier, bool itself) {
  clock.join(earlier.past[edges], {earlier.stamp.track, earlier.stamp.tick - (itself ? 0 : 1)});
}

Side sideOf(const WorkRef& work, const Manner& manner, const BlockRef& block) {
  return {manner.writes ? Act::Write : Act::Read, work, work->origin, manner.site, block};
}

Overlap overlapOf(const Touch& touch) {
  Overlap all{.first = touch.ranges.list().front()};
  for (const Range& range : touch.ranges.list()) all.bytes += range.end - range.start;
  return all;
}

Origin sideEffectThatPassed(const Stamp& stamp) {
  const std::vector<Track::SideEffect>& waits = stamp.track->sideEffects;
  const auto found = std::ranges::lower_bound(waits, stamp.tick, {}, &Track::SideEffect::tick);
  return found != waits.end() ? found->origin : Origin{"another call"};
}

bool atSamePlaces(const Conflict& a, const Conflict& b) {
  const auto same = [](const Side& x, const Side& y) {
    return x.act == y.act && x.site == y.site && x.origin.trace == y.origin.trace;
  };
  return a.isImplicit == b.isImplicit && same(a.one, b.one) && same(a.other, b.other);
}

}  // namespace

void gain(Work& work, const Work& earlier, bool bothEdges) {
  for (const Edges edges : {kPromised, kDeliberate}) {
    if (edges == kDeliberate && !bothEdges) continue;
    gainInto(work.past[edges], edges, earlier, true);
  }
}

History::Horizon Judge::horizon(uint64_t oldestStart) const {
  return {host_.floor(), pedantic_ ? kDeliberate : kPromised, oldestStart};
}

void Judge::started(const WorkRef& work) {
  if (work->kind == WorkKind::Kernel || work->kind == WorkKind::Copy || work->kind == WorkKind::Fill)
    running_.push_back(work);
}

void Judge::touched(const WorkRef& work, const Footprint& footprint, bool mayGain) {
  std::vector<Manner> manners;
  manners.reserve(footprint.size());
  // What an atomic learns cannot order that atomic itself, as after a counter is cleared on another stream.
  Past syncPast = work->past;
  const Clock atStart = work->past[kPromised];
  for (const Touch& touch : footprint) {
    const Manner& manner = manners.emplace_back(mannerOf(touch, footprint));
    if (manner.observes && mayGain) gainFromWriters(*work, touch, manner, syncPast);
  }
  // A queue's value is judged before it is written, so nobody can have seen it yet.
  if (work->kind != WorkKind::WriteValue) {
    for (size_t i = 0; i < footprint.size(); ++i)
      if (manners[i].writes) findEarlierObservers(*work, atStart, footprint[i], manners[i]);
  }

  for (size_t i = 0; i < footprint.size(); ++i) {
    const Touch& touch = footprint[i];
    if (touch.ranges.empty()) continue;
    const Side side = sideOf(work, manners[i], touch.block);
    const Past& past = touch.isSync ? syncPast : work->past;
    compare(side, manners[i], touch.ranges, past);
    compareWithLifetime(side, touch, past);
    history_.add(work, touch, manners[i], horizon());
  }
}

void Judge::gainFromWriters(Work& work, const Touch& touch, const Manner& manner, Past& syncPast) {
  // The host may have set the flag, after whatever it had waited for by then.
  const BlockKind kind = touch.block->root().kind;
  if (manner.onlyReads &&
      (kind == BlockKind::Pinned || kind == BlockKind::Managed || kind == BlockKind::Registered))
    for (Past* past : {&work.past, &syncPast})
      for (Clock& clock : *past) clock.joinHost(host_.time());

  for (const TrackHistory& track : history_.of(*touch.block).tracks) {
    if (track.latest.track == work.stamp.track) continue;
    const uint64_t known = syncPast[horizon().edges].tickOf(*track.latest.track);
    if (known >= track.latest.tick) continue;
    for (const Record& record : track.records) {
      if (!handsOver(record.manner, manner) || !record.bytes.after(known, touch.ranges.list())) continue;
      for (const Edges edges : {kPromised, kDeliberate}) {
        if (edges == kDeliberate && !pedantic_) continue;
        gainInto(work.past[edges], edges, *record.latest, handsOverItself(record.manner, manner));
        if (manner.onlyReads) gainInto(syncPast[edges], edges, *record.latest, true);
      }
    }
  }
}

void Judge::findEarlierObservers(const Work& work, const Clock& atStart, const Touch& touch,
                                 const Manner& manner) {
  if (!manner.isSync && !manner.mayBeFlag) return;
  for (const TrackHistory& track : history_.of(*touch.block).tracks) {
    const uint64_t known = atStart.tickOf(*track.latest.track);
    if (track.latest.track == work.stamp.track || known >= track.latest.tick) continue;
    for (const Record& record : track.records) {
      if (record.latest->finishedAt < work.startedAt || !handsOver(manner, record.manner) ||
          !record.bytes.after(known, touch.ranges.list()))
        continue;
      excuse(work, handsOverItself(manner, record.manner), record.manner.onlyReads);
    }
  }
}

void Judge::handedToHost(const Work& work) { excuse(work, true, true); }

// The observer's clock has been passed on already, so the writer's past now counts as everybody's.
void Judge::excuse(const Work& work, bool itself, bool forSync) {
  gainInto(excused_[0], kPromised, work, itself);
  if (forSync) gainInto(excused_[1], kPromised, work, itself);
  if (itself) handOver_.plain = work.startedAt;
  if (itself && forSync) handOver_.sync = work.startedAt;
}

void Judge::compare(const Side& side, const Manner& manner, const RangeList& ranges, const Past& past) {
  for (const TrackHistory& track : history_.of(*side.block).tracks) {
    if (side.work && track.latest.track == side.work->stamp.track) continue;
    const uint64_t promised = past[kPromised].tickOf(*track.latest.track);
    const uint64_t deliberate = pedantic_ ? past[kDeliberate].tickOf(*track.latest.track) : promised;
    if (deliberate >= track.latest.tick) continue;
    for (const Record& record : track.records) {
      if (record.latest->stamp.tick <= deliberate || !conflicts(manner, record.manner)) continue;
      if (record.latest->finishedAt > (record.manner.isSync ? handOver_.sync : handOver_.plain)) continue;
      compareWithRecord(side, manner, ranges.list(), record, {promised, deliberate});
    }
  }
}

void Judge::compareWithRecord(const Side& side, const Manner& manner, std::span<const Range> ranges,
                              const Record& record, std::array<uint64_t, 2> known) {
  if (record.bytes.mayHaveForgotten(known[kPromised], ranges))
    report::noteReducedCoverage(
        "stream-race: one line touched very many separate ranges with no wait between, and the oldest were "
        "forgotten");
  Overlap overlap = record.bytes.after(known[kPromised], ranges);
  const bool isImplicit = !overlap;
  if (isImplicit && known[kDeliberate] < known[kPromised])
    overlap = record.bytes.after(known[kDeliberate], ranges);
  if (!overlap || !conflicts(mannerInSource(manner), mannerInSource(record.manner))) return;
  const Stamp earlier{record.latest->stamp.track, overlap.tick};
  suspect({side, sideOf(record.latest, record.manner, record.block), overlap,
           isImplicit ? sideEffectThatPassed(earlier) : Origin{}, isImplicit},
          earlier, manner.isSync);
}

void Judge::compareWithLifetime(const Side& side, const Touch& touch, const Past& past) {
  const BlockHistory& block = history_.of(*touch.block);
  if (const WorkRef& birth = block.allocatedBy; birth && birth->stamp.track != side.work->stamp.track) {
    const bool isOrdered = past[kPromised].covers(birth->stamp);
    if (!isOrdered || (pedantic_ && !past[kDeliberate].covers(birth->stamp)))
      suspect({side,
               {Act::Allocate, birth, birth->origin, nullptr, touch.block},
               overlapOf(touch),
               isOrdered ? sideEffectThatPassed(birth->stamp) : Origin{},
               isOrdered},
              birth->stamp, touch.isSync);
  }
  // The free came while the command ran. That is in order only if the command had signalled that it was done.
  if (block.freed && handOver_.plain == UINT64_MAX)
    certain_.push_back(
        {side, {Act::Free, block.freed->work, block.freed->origin, nullptr, touch.block}, overlapOf(touch)});
}

void Judge::allocated(const WorkRef& work, const BlockRef& block) {
  const Range whole{block->base, block->base + block->size};
  compare({Act::Allocate, work, work->origin, nullptr, block}, {.writes = true}, {whole}, work->past);
  history_.of(*block).allocatedBy = work;
}

void Judge::freed(const WorkRef& work, const Origin& origin, const BlockRef& block, uint64_t now) {
  const Range whole{block->base, block->base + block->size};
  const Past past = work ? work->past : Past{host_.now(kPromised), host_.now(kDeliberate)};
  compare({Act::Free, work, origin, nullptr, block}, {.writes = true}, {whole}, past);
  // An allocation that has yet to run must still find the uses that did not wait for it.
  if (!work || history_.of(*block).allocatedBy) history_.erase(*block);
  if (!running_.empty())
    history_.of(*block).freed = std::make_unique<BlockHistory::Free>(BlockHistory::Free{origin, work, now});
}

void Judge::signalled(const WorkRef& work, const Touch& word, uint64_t value) {
  auto& signals = history_.of(*word.block).signals;
  if (!signals) signals = std::make_unique<std::deque<Signal>>();
  if (signals->size() == kSignalsKept) signals->pop_front();
  signals->push_back({word.ranges.list().front().start, value, work});
}

WorkRef Judge::signalOf(const Touch& word, uint64_t found, const std::function<bool(uint64_t)>& satisfies) {
  const auto& signals = history_.of(*word.block).signals;
  if (!signals) return nullptr;
  WorkRef first;
  for (auto signal = signals->rbegin(); signal != signals->rend(); ++signal) {
    if (signal->address != word.ranges.list().front().start) continue;
    if (!first && signal->value != found) continue;  // written since
    if (!satisfies(signal->value)) return first;
    first = signal->work;
  }
  // With the oldest forgotten, this is later than the true one, which hides races but invents none.
  return first;
}

void Judge::suspect(Conflict conflict, const Stamp& earlier, bool isSync) {
  const auto isRepeat = [&](const Suspect& held) { return atSamePlaces(held.conflict, conflict); };
  if (excused_[isSync].covers(earlier)) return;
  if (const auto held = std::ranges::find_if(suspects_, isRepeat); held != suspects_.end()) {
    ++held->conflict.count;
    return;
  }
  suspects_.push_back({std::move(conflict), earlier, isSync});
}

std::vector<Conflict> Judge::settle(const Work* finished, uint64_t now) {
  handOver_ = {};
  std::erase_if(running_, [&](const WorkRef& work) { return work.get() == finished; });
  std::erase_if(suspects_, [&](Suspect& held) {
    if (held.heldAt == 0) held.heldAt = now;
    if (excused_[held.isSync].covers(held.earlier)) return true;
    const auto mayExplain = [&](const WorkRef& work) {
      return work->startedAt < held.heldAt && work->follows(held.earlier);
    };
    if (std::ranges::any_of(running_, mayExplain)) return false;
    certain_.push_back(std::move(held.conflict));
    return true;
  });
  history_.sweep(horizon(running_.empty() ? UINT64_MAX : running_.front()->startedAt));
  return std::exchange(certain_, {});
}

}  // namespace wavetank::check
