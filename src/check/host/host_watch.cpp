#include "check/host/host_watch.h"

#include <pthread.h>

#include <utility>

#include "check/host/race_report.h"
#include "check/host/wrappers.h"
#include "report/sink.h"

namespace wavetank::check {
namespace {

// Every launch takes a snapshot of all registered memory, since a kernel may read any of it.
constexpr size_t kMostRegisteredForKernels = size_t{1} << 20;
// After this many pages, it is the whole allocation that is given up.
constexpr size_t kMostPagesGivenUp = 256;
constexpr int kTriesAtAbort = 100;

thread_local const Footprint* expected = nullptr;

// At first a page may be gone through word by word. A program that keeps doing so gets less and less.
uint32_t faultsAllowed(uint64_t faultsSoFar) {
  return faultsSoFar < 16384 ? 2100 : faultsSoFar < 65536 ? 64 : 8;
}

std::span<PageWatcher* const> watchers() { return Order::get().pageWatchers(); }

bool hasWatchers() { return std::ranges::any_of(watchers(), &PageWatcher::isWatching); }

}  // namespace

HostWatch& HostWatch::start(const Settings& settings) {
  auto* watch = new HostWatch(settings);
  instance_ = watch;
  // A forked child has none of the commands, so nothing there would open the pages again.
  pthread_atfork([] { get()->mutex_.lock(); }, [] { get()->mutex_.unlock(); },
                 [] {
                   HostWatch& child = *get();
                   child.ledger_ = {};
                   child.isForked_ = true;
                   child.protection_.set({}, {});
                   child.mutex_.unlock();
                 });
  wrapLibraryCalls();
  return *watch;
}

void HostWatch::add(const Block& block) {
  const Range range{block.base, block.base + block.size};
  const Lock lock(mutex_);
  if (block.kind == BlockKind::Registered) {
    registered_[block.base] = range;
    return;
  }
  protectable_[block.base] = pagesOf(range);
  allPages_.clear();
  isInUse_ = true;
}

void HostWatch::remove(const Block& block) {
  const Lock lock(mutex_);
  registered_.erase(block.base);
  if (protectable_.erase(block.base) == 0) return;
  allPages_.clear();
  protect();
}

void HostWatch::expect(const Footprint* footprint) { expected = footprint; }

Ranges HostWatch::registeredToSnapshot() const {
  Ranges ranges;
  size_t room = kMostRegisteredForKernels;
  for (const auto& [base, range] : registered_) {
    if (range.end - range.start > room) {
      report::noteReducedCoverage("host-race: kernels are checked against only 1 MiB of registered memory");
      continue;
    }
    room -= range.end - range.start;
    ranges.push_back(range);
  }
  return ranges;
}

void HostWatch::submitted(const WorkRef& work) {
  const WorkKind kind = work->kind;
  if (kind == WorkKind::Marker || kind == WorkKind::Allocate || kind == WorkKind::Release ||
      kind == WorkKind::Message)
    return;
  Lock lock(mutex_);
  if (protectable_.empty() && registered_.empty() && kind != WorkKind::Callback && kind != WorkKind::Gate)
    return;
  if (expected && (kind == WorkKind::Copy || kind == WorkKind::Fill)) {
    ledger_.submitKnown(work, *expected);
  } else {
    ledger_.submit(work,
                   kind == WorkKind::Kernel || kind == WorkKind::Copy ? registeredToSnapshot() : Ranges{});
  }
  forgiveFaults();
  protect();
}

void HostWatch::prepare() {
  if (!isInUse_) return;
  wrapLibraryCalls();
  settings_.installHandlers();
}

void HostWatch::keepHandlers() const {
  if (isInUse_) settings_.installHandlers();
}

void HostWatch::ran(const WorkRef& work, const Footprint& footprint) {
  Lock lock(mutex_);
  if (ledger_.isIdle() && !isWatchedForOthers_) return;
  const bool mayHaveTouchedAll = ledger_.anyMayTouchAll();
  ledger_.ran(work, footprint, [&](const Work& earlier) { return Order::get().follows(*work, earlier); });
  const bool narrows = mayHaveTouchedAll && !ledger_.anyMayTouchAll();
  if (narrows) forgiveFaults();
  conclude(lock, narrows || isWatchedForOthers_);
}

void HostWatch::hostPassed(const Track& track) {
  Lock lock(mutex_);
  if (ledger_.isIdle() && !isWatchedForOthers_ && !hasWatchers()) return;
  ledger_.hostPassed(track);
  conclude(lock, true);
}

void HostWatch::finish() {
  Lock lock(mutex_);
  conclude(lock, false);
}

void HostWatch::beforeAbort() {
  // The lock may be this very thread's.
  for (int tries = 0; !mutex_.try_lock(); ++tries) {
    if (tries == kTriesAtAbort) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const bool isUndecided = ledger_.holdsAccesses();
  mutex_.unlock();
  if (!isUndecided) return;
  settings_.letWorkFinish();
  finish();
}

void HostWatch::conclude(Lock& lock, bool needsProtect) {
  const Ledger::Verdicts verdicts = ledger_.settle();
  hasRaced_ |= !verdicts.races.empty();
  if (needsProtect || !verdicts.flagsRead.empty()) protect();
  lock.unlock();
  for (const HostRace& race : verdicts.races) reportHostRace(race);
  for (PageWatcher* watcher : watchers()) watcher->report();
  for (const WorkRef& work : verdicts.flagsRead) Order::get().hostReadFlagOf(work);
}

const Ranges& HostWatch::allPages() {
  if (!allPages_.empty()) return allPages_;
  for (const auto& [base, pages] : protectable_) allPages_.push_back(pages);
  return allPages_ = united(std::move(allPages_), settings_.slabGap - 1);
}

void HostWatch::protect() {
  Ranges written;
  Ranges read;
  for (PageWatcher* watcher : watchers())
    if (watcher->isWatching() && !isForked_) watcher->addPages(written, read);
  isWatchedForOthers_ = !written.empty() || !read.empty();
  if (!isWatchedForOthers_ && ledger_.isIdle()) return protection_.set({}, {});
  if (!isWatchedForOthers_ && ledger_.anyMayTouchAll())
    return protection_.set(without(allPages(), givenUp_), {});

  Ranges pendingWritten = ledger_.anyMayTouchAll() ? allPages() : Ranges();
  Ranges pendingRead;
  ledger_.pagesInUse(pendingWritten, pendingRead);
  // A footprint may outlive its allocation.
  const Ranges gone = without({settings_.territory}, allPages());
  const auto closed = [&](Ranges& pages, Ranges& pending) {
    std::ranges::copy(without(united(std::move(pending)), givenUp_), std::back_inserter(pages));
    return without(united(std::move(pages)), gone);
  };
  protection_.set(closed(written, pendingWritten), closed(read, pendingRead));
}

void HostWatch::tellWatchers(Range range, bool writes, report::TraceRef trace) {
  if (!isWatchedForOthers_) return;
  bool isNews = false;
  for (PageWatcher* watcher : watchers()) isNews |= watcher->hostTouched(range, writes, trace);
  if (isNews) protect();
}

void HostWatch::forgiveFaults() {
  if (!faultsOnPage_.empty()) faultsOnPage_ = {};
  givenUp_.clear();
  pagesGivenUp_ = 0;
  hasRaced_ = false;
}

bool HostWatch::hasWornOut(uintptr_t page) { return ++faultsOnPage_[page] > faultsAllowed(++faultsSoFar_); }

void HostWatch::open(Range pages) {
  const auto next = protectable_.upper_bound(pages.start);
  if (++pagesGivenUp_ > kMostPagesGivenUp && next != protectable_.begin())
    pages = {std::prev(next)->second.start, std::max(pages.end, std::prev(next)->second.end)};
  givenUp_.push_back(pages);
  givenUp_ = united(std::move(givenUp_));
  ledger_.add({.range = pages, .isUnseen = true});
  for (PageWatcher* watcher : watchers()) watcher->giveUp(pages);
  protect();
}

HostWatch::Fault HostWatch::classify(uintptr_t address, Range range, bool writes) {
  [[gnu::tls_model("initial-exec")]] static thread_local uint64_t generationSeen = 0;
  const Range page = pagesOf({address, address + 1});
  const Lock lock(mutex_);
  if (!protection_.stops(page, writes))
    return std::exchange(generationSeen, protection_.generation()) == protection_.generation()
               ? Fault::Foreign
               : Fault::Retry;
  tellWatchers(range, writes, nullptr);
  if (ledger_.absorbRepeat(range, writes)) return Fault::Repeat;
  if (!hasWornOut(page.start)) return Fault::New;
  if (!hasRaced_ && !ledger_.isIdle())
    report::noteReducedCoverage(
        "host-race: pages that the host used heavily while GPU work was pending were not watched throughout");
  open(page);
  return Fault::Retry;
}

bool HostWatch::isWatched(Range range, bool writes) {
  const Lock lock(mutex_);
  return protection_.stops(range, writes) || overlaps(givenUp_, range);
}

void HostWatch::note(HostAccess access, bool mayReport) {
  if (const WorkRef& callback = Order::callbackHere()) access.callback = callback->id;
  Lock lock(mutex_);
  ledger_.add(access);
  tellWatchers(access.range, access.writes, access.trace);
  if (mayReport) conclude(lock, false);
}

void HostWatch::giveUp(uintptr_t address) {
  report::noteReducedCoverage(
      "host-race: pages were not watched after an instruction that cannot be stepped over");
  const Lock lock(mutex_);
  open(pagesOf({address, address + 1}));
}

}  // namespace wavetank::check
