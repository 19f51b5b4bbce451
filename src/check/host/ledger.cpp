#include "check/host/ledger.h"

#include <utility>

#include "report/sink.h"

namespace wavetank::check {
namespace {

constexpr size_t kMostCallbacks = 1024;
constexpr size_t kFlagBytes = 8;

// It touches nothing that a footprint would show, but may hold its queue for the host.
bool isPause(const Work& work) { return work.kind == WorkKind::Callback || work.kind == WorkKind::Gate; }

bool isRegistered(const Touch& touch) { return touch.block->kind == BlockKind::Registered; }

bool isInHostMemory(const Touch& touch) {
  return isRegistered(touch) || touch.block->kind == BlockKind::Pinned ||
         touch.block->kind == BlockKind::Managed;
}

Ranges registeredBytes(const Footprint& footprint, bool writes) {
  Ranges ranges;
  for (const Touch& touch : footprint)
    if (isRegistered(touch) && touch.writes == writes)
      ranges.insert(ranges.end(), touch.ranges.list().begin(), touch.ranges.list().end());
  return united(std::move(ranges));
}

void extend(Ranges& ranges, const Ranges& more) {
  if (more.empty()) return;
  ranges.insert(ranges.end(), more.begin(), more.end());
  ranges = united(std::move(ranges));
}

// A coherent load of a word that the command changes too is part of an atomic, and waits for nobody.
bool mayWaitForHost(const Touch& touch, const Footprint& all) {
  if (touch.polls) return true;
  return touch.isSync && !touch.writes && std::ranges::none_of(all, [&](const Touch& other) {
           return other.writes && other.isSync && overlaps(other.ranges.list(), touch.ranges.list().front());
         });
}

bool isLoneWord(const Touch& touch, Range range) {
  const auto found = firstEndingAbove(touch.ranges.list(), range.start);
  return found->end - found->start <= kFlagBytes;
}

// The host's load of a flag looks like any other. So either the command has fenced before it wrote the word,
// or the host reads it atomically, or in a loop.
bool readsFlag(const HostAccess& access, const Touch& touch) {
  if (!touch.writes || !overlaps(touch.ranges.list(), access.range)) return false;
  const bool isMarked = touch.publishes || touch.isSync;
  if (access.isUnseen) return isMarked || (touch.mayBeFlag && isLoneWord(touch, access.range));
  if (access.isAtomic && isMarked) return true;
  if (access.writes || access.range.end - access.range.start > kFlagBytes) return false;
  if (touch.publishes) return true;
  if (!touch.isSync && !touch.mayBeFlag) return false;
  return access.polling == Polling::SameAddress ||
         (access.polling == Polling::InLoop && isLoneWord(touch, access.range));
}

// A kernel may poll with an atomic that changes nothing, as in `atomicAdd(flag, 0)`.
bool raisesFlag(const HostAccess& access, const Touch& touch) {
  return access.mayRaiseFlag && touch.isSync && !touch.isBlind && overlaps(touch.ranges.list(), access.range);
}

bool conflicts(const HostAccess& access, const Touch& touch) {
  return (access.writes || touch.writes) && !(access.isAtomic && touch.isSync) &&
         !raisesFlag(access, touch) && overlaps(touch.ranges.list(), access.range);
}

// Whichever of a vector's bytes the program wants, they conflict.
bool conflictsThroughout(const HostAccess& access, const Footprint& touches) {
  Ranges left{access.range};
  for (const Touch& touch : touches)
    if (conflicts(access, touch)) left = without(left, touch.ranges.list());
  return left.empty();
}

Range sharedBytes(const Touch& touch, Range range) {
  const auto first = firstEndingAbove(touch.ranges.list(), range.start);
  return {std::max(first->start, range.start), std::min(first->end, range.end)};
}

bool touchAlike(const Touch& a, const Touch& b) {
  return a.block == b.block && a.site == b.site && a.writes == b.writes && a.ranges.list() == b.ranges.list();
}

}  // namespace

bool Ledger::Command::follows(const Work& other) const {
  return std::ranges::any_of(earlier, [&](const Stamp& stamp) {
    return stamp.track == other.stamp.track && stamp.tick >= other.stamp.tick;
  });
}

Ledger::Command Ledger::open(const WorkRef& work, const Ranges& registered) {
  Command command{work, std::this_thread::get_id(), ++now_};
  if (pendingCallbacks_ != 0) return command;  // it may write registered memory in its turn
  for (const Range range : registered) {
    if (range.end - range.start > kMostSnapshotBytes - snapshotBytes_) {
      report::noteReducedCoverage("host-race: only 64 MiB of registered memory are compared at a time");
      continue;
    }
    snapshotBytes_ += command.snapshots.emplace_back(range).size();
  }
  if (!command.snapshots.empty())
    for (const auto& [id, other] : known_)
      if (other.passedAt == kNever) extend(command.excused, registeredBytes(other.touches, true));
  return command;
}

void Ledger::submit(const WorkRef& work, const Ranges& registered) {
  if (isPause(*work)) ++pendingCallbacks_;
  if (work->kind == WorkKind::Callback && snapshotBytes_ != 0) {
    for (Commands* commands : {&unknown_, &known_})
      for (auto& [id, command] : *commands) dropSnapshots(command);
  }
  unknown_.emplace(work->id, open(work, registered));
}

void Ledger::submitKnown(const WorkRef& work, const Footprint& footprint) {
  if (std::ranges::any_of(footprint, isInHostMemory))
    learn(open(work, registeredBytes(footprint, false)), footprint);
}

void Ledger::ran(const WorkRef& work, const Footprint& footprint,
                 const std::function<bool(const Work&)>& follows) {
  if (auto entry = unknown_.extract(work->id)) {
    if (isPause(*work)) {
      --pendingCallbacks_;
      if (work->kind == WorkKind::Gate && !work->isOpenedByHost) return;
      if (endedCallbacks_.size() == kMostCallbacks) endedCallbacks_.pop_front();
      if (!held_.empty()) endedCallbacks_.push_back({work, ++now_});
      return;
    }
    // It may have signalled to the host while it ran, at a time that is not known.
    if (work->hostHasPassed()) return dropSnapshots(entry.mapped());
    learn(std::move(entry.mapped()), footprint);
  }
  const auto found = known_.find(work->id);
  if (found == known_.end()) return;
  Command& command = found->second;
  command.hasRun = true;
  for (const EndedCallback& callback : endedCallbacks_)
    if (follows(*callback.work)) command.callbacks.push_back(callback);

  if (!command.hasFlag) return;
  for (auto other = std::reverse_iterator(found); other != known_.rend(); ++other) {
    const Work& before = *other->second.work;
    if (!command.follows(before) && follows(before)) command.earlier.push_back(before.stamp);
  }
  const auto isUnseenFlag = [](const Touch& touch) {
    return touch.writes && (touch.publishes || touch.isSync) && isRegistered(touch);
  };
  if (std::ranges::any_of(command.touches, isUnseenFlag)) gain(command, command.submittedAt);
}

void Ledger::learn(Command command, const Footprint& footprint) {
  for (const Touch& touch : footprint) {
    if (!isInHostMemory(touch) || touch.ranges.empty()) continue;
    command.touches.push_back(touch);
    const auto raises = [&](const HostAccess& access) { return raisesFlag(access, touch); };
    command.listens |=
        mayWaitForHost(touch, footprint) || (touch.isSync && std::ranges::any_of(held_, raises));
    command.hasFlag |= touch.writes && (touch.publishes || touch.isSync || touch.mayBeFlag);
    if (isRegistered(touch)) continue;
    Ranges& pages = touch.writes ? command.writtenPages : command.readPages;
    for (const Range range : touch.ranges.list())
      if (pages.empty() || range.start < pages.back().start || range.end > pages.back().end)
        pages.push_back(pagesOf(range));
  }
  if (registeredBytes(command.touches, false).empty()) dropSnapshots(command);
  if (command.touches.empty()) return;
  command.writtenPages = united(std::move(command.writtenPages));
  command.readPages = united(std::move(command.readPages));
  makeRoomFor(command);
  const Ranges written = registeredBytes(command.touches, true);
  const uint64_t id = command.work->id;
  known_.emplace(id, std::move(command));
  if (written.empty()) return;
  for (Commands* commands : {&unknown_, &known_})
    for (auto& [otherId, other] : *commands)
      if (!other.snapshots.empty() || !other.changes.empty()) extend(other.excused, written);
}

// A command stands in for an earlier one of its queue that does the same, since it is waited for no sooner.
void Ledger::makeRoomFor(const Command& command) {
  if (held_.empty()) {
    std::erase_if(known_, [&](const auto& entry) {
      const Command& other = entry.second;
      return other.work->origin.trace == command.work->origin.trace && other.work->id < command.work->id &&
             other.work->stamp.track == command.work->stamp.track && other.snapshots.empty() &&
             other.changes.empty() && !other.listens &&
             std::ranges::equal(other.touches, command.touches, touchAlike);
    });
  }
  if (known_.size() < kMostCommands) return;
  report::noteReducedCoverage("host-race: only the latest 256 commands that use host memory are watched");
  // One that listens excuses others, so it goes last.
  auto oldest = std::ranges::find_if(known_, [](const auto& entry) { return !entry.second.listens; });
  if (oldest == known_.end()) oldest = known_.begin();
  dropSnapshots(oldest->second);
  known_.erase(oldest);
}

void Ledger::dropSnapshots(Command& command) {
  for (const Snapshot& snapshot : command.snapshots) snapshotBytes_ -= snapshot.size();
  command.snapshots.clear();
}

void Ledger::hostPassed(const Track& track) {
  ++now_;
  for (auto& [id, command] : known_) {
    if (command.passedAt != kNever || command.work->stamp.track.get() != &track ||
        !command.work->hostHasPassed())
      continue;
    command.passedAt = now_;
    if (command.snapshots.empty()) continue;
    std::erase_if(command.touches,
                  [](const Touch& touch) { return isRegistered(touch) && touch.block->isFreed; });
    const Ranges read = without(registeredBytes(command.touches, false), command.excused);
    for (const Snapshot& snapshot : command.snapshots) snapshot.findChanges(read, command.changes);
    dropSnapshots(command);
    if (!command.changes.empty()) command.waitedAt = report::hostTrace();
  }
}

void Ledger::gain(Command& command, uint64_t time) {
  const auto pass = [&](Command& passed) {
    passed.passedAt = std::min(passed.passedAt, time);
    passed.changes.clear();
    dropSnapshots(passed);
  };
  pass(command);
  for (auto& [id, other] : known_)
    if (command.follows(*other.work)) pass(other);
}

void Ledger::add(HostAccess access) {
  if (held_.size() >= kMostAccesses) {
    report::noteReducedCoverage("host-race: only 65536 host accesses are kept while a kernel has yet to run");
    access = {.range = {0, UINTPTR_MAX}, .isUnseen = true};
    if (held_.back().isUnseen && held_.back().range.start == 0 && held_.back().time == now_) return;
  }
  access.thread = std::this_thread::get_id();
  access.time = ++now_;
  held_.push_back(access);
}

bool Ledger::absorbRepeat(Range range, bool writes) {
  if (held_.empty()) return false;
  HostAccess& last = held_.back();
  if (last.time != now_ || last.thread != std::this_thread::get_id() || last.range.start != range.start ||
      last.range.end != range.end || last.writes != writes || last.isUnseen)
    return false;
  last.polling = std::max(last.polling, Polling::InLoop);
  return true;
}

void Ledger::judge(const HostAccess& access, Verdicts& verdicts) {
  for (auto& [id, command] : known_) {
    const auto isFlag = [&](const Touch& touch) { return readsFlag(access, touch); };
    if (!command.isPendingAt(access.time) || std::ranges::none_of(command.touches, isFlag)) continue;
    gain(command, access.time);
    verdicts.flagsRead.push_back(command.work);
  }
  if (access.isUnseen) return;
  for (const auto& [id, command] : known_) {
    if (!command.isPendingAt(access.time)) continue;
    if (command.listens) return;  // it, and so any later command, may be waiting for the host's word
    // A callback holds up later work, and may be waiting for a thread that it has signalled. A gate
    // waits for any thread.
    const auto holdsItUp = [&, submitter = command.submitter](const EndedCallback& callback) {
      return callback.work->id == access.callback ||
             (callback.time > access.time && (access.thread != submitter || callback.work->isOpenedByHost));
    };
    if (std::ranges::any_of(command.callbacks, holdsItUp)) continue;
    if (access.isLoose && !conflictsThroughout(access, command.touches)) continue;
    for (const Touch& touch : command.touches)
      if (conflicts(access, touch))
        verdicts.races.push_back(
            {access, command.work, touch.block, touch.site, touch.writes, sharedBytes(touch, access.range)});
  }
}

void Ledger::judgeChanges(Command& command, Verdicts& verdicts) const {
  const Ranges changes = without(united(std::exchange(command.changes, {})), command.excused);
  if (changes.empty()) return;
  for (const auto& [id, other] : known_)
    if (other.listens && id <= command.work->id) return;
  for (const Touch& touch : command.touches) {
    const auto change =
        std::ranges::find_if(changes, [&](Range range) { return overlaps(touch.ranges.list(), range); });
    if (change != changes.end())
      verdicts.races.push_back({{.range = *change, .writes = true},
                                command.work,
                                touch.block,
                                touch.site,
                                false,
                                sharedBytes(touch, *change),
                                command.waitedAt});
  }
}

// A copy has its footprint early, but what it follows is known only once it has run.
uint64_t Ledger::horizon() const {
  uint64_t time = unknown_.empty() ? kNever : unknown_.begin()->second.submittedAt;
  for (const auto& [id, command] : known_)
    if (!command.hasRun && (command.hasFlag || !endedCallbacks_.empty()))
      return std::min(time, command.submittedAt);
  return time;
}

Ledger::Verdicts Ledger::settle() {
  Verdicts verdicts;
  const uint64_t until = horizon();
  for (; !held_.empty() && held_.front().time < until; held_.pop_front()) judge(held_.front(), verdicts);
  if (held_.empty()) endedCallbacks_.clear();
  const uint64_t judgedUntil = held_.empty() ? kNever : held_.front().time;
  bool anyChanges = false;
  for (auto& [id, command] : known_) {
    if (command.passedAt < std::min(until, judgedUntil)) judgeChanges(command, verdicts);
    anyChanges |= !command.changes.empty();
  }
  std::erase_if(known_, [&](const auto& entry) {
    const Command& command = entry.second;
    return command.passedAt < judgedUntil && command.changes.empty() &&
           !(command.listens && (anyChanges || snapshotBytes_ != 0));
  });
  return verdicts;
}

void Ledger::pagesInUse(Ranges& written, Ranges& read) const {
  for (const auto& [id, command] : known_) {
    if (command.passedAt != kNever) continue;
    written.insert(written.end(), command.writtenPages.begin(), command.writtenPages.end());
    read.insert(read.end(), command.readPages.begin(), command.readPages.end());
  }
}

}  // namespace wavetank::check
