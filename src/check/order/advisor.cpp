#include "check/order/advisor.h"

#include <algorithm>
#include <utility>

#include "report/sink.h"

namespace wavetank::check {
namespace {

// These clocks never forget a queue, so each costs every later command a little.
constexpr size_t kMostTracks = 1024;
constexpr size_t kMostChoices = 4096;
constexpr size_t kLeastBetweenSweeps = 256;

bool isWatchable(const Block& block) {
  return block.kind == BlockKind::Pinned || block.kind == BlockKind::Managed;
}

bool isRegistered(const Touch& touch) { return touch.block->root().kind == BlockKind::Registered; }

void addPagesOf(const Touch& touch, Ranges& pages) {
  const size_t before = pages.size();
  for (const Range range : touch.ranges.list()) {
    const auto known = firstEndingAbove(pages, range.start);
    const bool isKnown = pages.size() == before && known != pages.end() && known->start <= range.start &&
                         known->end >= range.end;
    if (!isKnown && (pages.size() == before || pages.back().end < range.end)) pages.push_back(pagesOf(range));
  }
  if (pages.size() != before) pages = united(std::move(pages));
}

}  // namespace

uint64_t Advisor::Use::conflict(uint64_t known, std::span<const Range> ranges, bool isWrite) const {
  if (latest.tick <= known) return 0;
  const auto latestIn = [&](const ByteTicks& bytes) {
    return bytes.mayHaveForgotten(known, ranges) ? latest.tick : bytes.after(known, ranges).tick;
  };
  return std::max(latestIn(writes), isWrite ? latestIn(reads) : 0);
}

void Advisor::submitted(const WorkRef& work) {
  const std::lock_guard lock(mutex_);
  if (!isOn_) return;
  tracks_[work->stamp.track->id].last = work;
  if (tracks_.size() > kMostTracks) {
    isOn_ = hasHostMemory_ = false;
    tracks_ = {};
    hostMemory_ = deviceMemory_ = {};
    return;
  }
  work->unwaited = unfinished_[work->id] = kept_;
  work->waitsBefore = clocks_;
}

void Advisor::follows(Work& work, const Work& earlier) {
  work.unwaited.join(earlier.unwaited, earlier.stamp);
}

void Advisor::ran(Work& work, const Footprint& footprint) {
  const std::lock_guard lock(mutex_);
  if (!isOn_) return;
  // A callback may read whatever the commands before it have made.
  if (work.kind == WorkKind::Callback)
    for (const auto& [id, track] : tracks_) need(work, track.last->stamp);
  for (const Touch& touch : footprint) judge(work, touch);
  for (const Touch& touch : footprint) record(work, touch);

  if (work.kind == WorkKind::Callback || work.hasUnseenEffects ||
      std::ranges::any_of(footprint, isRegistered)) {
    TrackState& track = tracks_[work.stamp.track->id];
    if (track.firstUnseen == 0) track.firstUnseen = work.stamp.tick;
    track.lastUnseen = work.stamp.tick;
  }
  work.waitsBefore = nullptr;
  unfinished_.erase(work.id);
  if (untilSweep_-- == 0) sweep();
}

Advisor::Allocations& Advisor::allocationsFor(const Block& block) {
  return isWatchable(block.root()) ? hostMemory_ : deviceMemory_;
}

// Atomics count as any access does: they would not race without the wait, but might see other values.
void Advisor::judge(Work& work, const Touch& touch) {
  const Allocations& allocations = allocationsFor(*touch.block);
  const auto found = allocations.find(touch.block->root().base);
  if (found == allocations.end()) return;
  for (const Use& use : found->second.uses) {
    if (use.latest.track == work.stamp.track) continue;
    need(work, {use.latest.track,
                use.conflict(work.unwaited.tickOf(*use.latest.track), touch.ranges.list(), touch.writes)});
  }
}

void Advisor::record(const Work& work, const Touch& touch) {
  const Block& root = touch.block->root();
  Allocation& allocation = allocationsFor(root)[root.base];
  allocation.end = root.base + root.size;
  const auto isOwn = [&](const Use& use) { return use.latest.track == work.stamp.track; };
  const auto found = std::ranges::find_if(allocation.uses, isOwn);
  Use& use = found != allocation.uses.end() ? *found : allocation.uses.emplace_back();
  if (use.latest.track && kept_.covers(use.latest)) use.writtenPages = use.readPages = {};
  use.latest = work.stamp;
  (touch.writes ? use.writes : use.reads).add(touch.ranges, work.stamp.tick);
  if (!isWatchable(root)) return;
  addPagesOf(touch, touch.writes ? use.writtenPages : use.readPages);
  hasHostMemory_ = true;
}

// What was not ordered in the real run either is no reason to keep a wait.
void Advisor::need(Work& work, const Stamp& earlier) {
  const Stamp ordered{earlier.track, std::min(earlier.tick, work.past[kPromised].tickOf(*earlier.track))};
  if (ordered.track == work.stamp.track || work.unwaited.covers(ordered)) return;
  work.unwaited.join({ordered.track, choose(ordered, *work.waitsBefore)});
}

bool Advisor::needForHost(const Stamp& earlier) {
  const Stamp ordered{earlier.track, std::min(earlier.tick, earlier.track->hostTick.load())};
  if (kept_.covers(ordered)) return false;
  choose(ordered, *clocks_);
  return true;
}

// Returns how far along the track any wait of the choice gets.
uint64_t Advisor::choose(const Stamp& earlier, const WaitClocks& clocks) {
  Waits::Choice choice;
  uint64_t reached = UINT64_MAX;
  for (uint32_t place = 0; place < clocks.size(); ++place) {
    if (!clocks[place].covers(earlier)) continue;
    choice.push_back(place);
    reached = std::min(reached, clocks[place].tickOf(*earlier.track));
  }
  if (choice.empty()) {
    // The order came by way of a flag, and any earlier wait may have had a part in it.
    for (uint32_t place = 0; place < clocks.size(); ++place) keep(place);
    reached = earlier.tick;
  } else if (choice.size() == 1 || waits_.choices.size() >= kMostChoices) {
    keep(choice.back());
  } else {
    waits_.choices.insert(std::move(choice));
  }
  kept_.join({earlier.track, reached});
  return reached;
}

void Advisor::keep(uint32_t place) {
  if (!std::exchange(waits_.places[place].isNeeded, true)) kept_.join((*clocks_)[place]);
}

uint32_t Advisor::placeOf(const Origin& origin) {
  const auto [entry, isNew] = placeByTrace_.emplace(origin.trace, waits_.places.size());
  if (isNew) waits_.places.push_back({.origin = origin});
  return entry->second;
}

void Advisor::hostWaits(std::span<const WorkRef> works, const Origin* asked) {
  const std::lock_guard lock(mutex_);
  if (!isOn_) return;
  Clock* clock = &kept_;
  if (asked) {
    const uint32_t index = placeOf(*asked);
    Waits::Place& place = waits_.places[index];
    ++place.calls;
    place.dryCalls += std::ranges::any_of(works, [](const WorkRef& work) {
      return !work->hostHasPassed() && work->stamp.tick == work->stamp.track->lastTick;
    });
    if (clocks_.use_count() > 1) clocks_ = std::make_shared<WaitClocks>(*clocks_);
    clocks_->resize(waits_.places.size());
    if (!place.isNeeded) clock = &(*clocks_)[index];
  }
  for (const WorkRef& work : works) clock->join(work->unwaited, work->stamp);
}

// The host is taken to use at once whatever cannot be watched.
void Advisor::hostHasWaited() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, state] : tracks_) {
    const TrackRef& track = state.last->stamp.track;
    if (state.firstUnseen == 0 || track->hostTick < state.firstUnseen) continue;
    needForHost({track, state.lastUnseen});
    state.firstUnseen = track->hostTick < state.lastUnseen ? track->hostTick + 1 : 0;
  }
}

void Advisor::hostReliesOn(std::span<const WorkRef> works) {
  const std::lock_guard lock(mutex_);
  for (const WorkRef& work : works)
    if (isOn_ && work->hostHasPassed()) needForHost(work->stamp);
}

void Advisor::hostFrees(const Block& block) {
  const std::lock_guard lock(mutex_);
  Allocations& allocations = allocationsFor(block);
  const auto found = allocations.find(block.root().base);
  if (found == allocations.end()) return;
  for (const Use& use : found->second.uses) needForHost(use.latest);
  allocations.erase(found);
}

bool Advisor::isAwaited(const Work& work) {
  const std::lock_guard lock(mutex_);
  return !isOn_ || kept_.covers(work.stamp);
}

std::vector<WorkRef> Advisor::unawaited(uint32_t device) {
  const std::lock_guard lock(mutex_);
  std::vector<WorkRef> works;
  for (const auto& [id, track] : tracks_)
    if (track.last->stamp.track->queue.device == device && !kept_.covers(track.last->stamp))
      works.push_back(track.last);
  return works;
}

Waits Advisor::waits() {
  const std::lock_guard lock(mutex_);
  return waits_;
}

void Advisor::sweep() {
  const Clock& floor = unfinished_.empty() ? kept_ : unfinished_.begin()->second;
  untilSweep_ = kLeastBetweenSweeps;
  for (Allocations* allocations : {&hostMemory_, &deviceMemory_}) {
    for (auto& [base, allocation] : *allocations)
      std::erase_if(allocation.uses, [&](const Use& use) { return floor.covers(use.latest); });
    std::erase_if(*allocations, [](const auto& entry) { return entry.second.uses.empty(); });
    untilSweep_ += allocations->size();
  }
}

template <class Visit>
void Advisor::forHostUses(Range range, const Visit& visit) {
  auto entry = hostMemory_.upper_bound(range.start);
  if (entry != hostMemory_.begin() && std::prev(entry)->second.end > range.start) --entry;
  for (; entry != hostMemory_.end() && entry->first < range.end; ++entry)
    for (const Use& use : entry->second.uses) visit(use);
}

void Advisor::addPages(Ranges& written, Ranges& read) {
  const std::lock_guard lock(mutex_);
  forHostUses({0, UINTPTR_MAX}, [&](const Use& use) {
    const TrackRef& track = use.latest.track;
    if (kept_.covers({track, std::min(use.latest.tick, track->hostTick.load())})) return;
    written.insert(written.end(), use.writtenPages.begin(), use.writtenPages.end());
    read.insert(read.end(), use.readPages.begin(), use.readPages.end());
  });
}

bool Advisor::hostTouched(Range range, bool writes, report::TraceRef /*trace*/) {
  const std::lock_guard lock(mutex_);
  bool isNews = false;
  forHostUses(range, [&](const Use& use) {
    const TrackRef& track = use.latest.track;
    isNews |= needForHost({track, use.conflict(kept_.tickOf(*track), {&range, 1}, writes)});
  });
  return isNews;
}

void Advisor::giveUp(Range pages) {
  const std::lock_guard lock(mutex_);
  forHostUses(pages, [&](const Use& use) {
    if (overlaps(use.writtenPages, pages) || overlaps(use.readPages, pages)) needForHost(use.latest);
  });
}

}  // namespace wavetank::check
