#include "check/waves/deadlock.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "check/waves/findings.h"

namespace wavetank::check::waves {
namespace {

constexpr uint64_t kPausesEachDigest = 8;
constexpr uint64_t kDigestsOfProgress = 256;
// The second round shows that nothing changed just before the first was found hopeless.
constexpr uint32_t kHopelessRounds = 2;
// Groups that have not begun are either beyond what the GPU holds at once, or on a thread that is held up.
constexpr std::chrono::seconds kWaitForOtherGroups{3};
constexpr size_t kMostLinesReported = 4;

template <class Expected>
bool memoryHolds(const WaveAccess& access, Expected expected) {
  std::array<std::byte, kLineBytes> bytes{};
  for (uint64_t left = access.lanes; left != 0; left &= left - 1) {
    const uint32_t lane = std::countr_zero(left);
    expected(lane, bytes.data());
    const auto* memory = reinterpret_cast<const void*>(access.addresses[lane] + access.memoryOffset);
    if (std::memcmp(memory, bytes.data(), access.access.bytes) != 0) return false;
  }
  return true;
}

}  // namespace

void LaunchProgress::moved() {
  if (!isWatching_) return;
  round_++;
  if (completeRounds_ != 0 && completeRounds_.exchange(0) != 0 && info_.moved) info_.moved();
}

void LaunchProgress::stuck(const Waiter& waiter, uint64_t round) {
  const std::lock_guard lock(mutex_);
  if (round != round_) return;
  if (std::exchange(waitersRound_, round) != round) waiters_.clear();
  waiters_.push_back(waiter);
  uint64_t running = 0;
  uint64_t begun = groupsOfTheGone_;
  for (const GroupProgress* group : groups_) {
    const uint64_t edges = group->edges_.load(std::memory_order_acquire);
    running += edges % 2;
    begun += (edges + 1) / 2;
    if (running > waiters_.size()) return;
  }
  const auto now = std::chrono::steady_clock::now();
  if (completeRounds_++ == 0) {
    stuckSince_ = now;
    hopelessRounds_ = 0;
  }
  const bool mayBeginMore = begun < groupCount(info_) && now - stuckSince_ < kWaitForOtherGroups;
  // It also says no when it is asked again too soon.
  if (!mayBeginMore && info_.isHopeless && info_.isHopeless()) hopelessRounds_++;
  if (round_++ != round) {
    completeRounds_ = 0;
    if (info_.moved) info_.moved();
  } else if (hopelessRounds_ == kHopelessRounds) {
    report(begun);
    endRun_();
  }
}

void LaunchProgress::report(uint64_t begun) {
  std::ranges::sort(waiters_, {}, [](const Waiter& waiter) {
    return std::tuple(waiter.site == nullptr, waiter.group, waiter.wave);
  });
  const Waiter& first = waiters_.front();
  std::vector<report::Place> places;
  report::Details details;
  const auto add = [&](std::string_view role, report::TraceRef trace, std::string label) {
    if (trace == nullptr || std::ranges::count(places, trace, &report::Place::trace) != 0) return;
    places.push_back({role, trace});
    details.labels.push_back(std::move(label));
  };
  for (const Waiter& waiter : waiters_) {
    if (places.size() == kMostLinesReported) break;
    add(places.empty() ? "access" : "conflict", waiter.site,
        "polled by " + nameOf(info_, waiter.group, waiter.wave, waiter.lane));
  }
  add("barrier", first.barrier, "where other waves of its group wait");
  add("launch", info_.launchedAt, info_.kernel);
  if (first.block != nullptr) add("allocated", first.block->allocatedAt, first.block->describe());

  const std::string word = first.block != nullptr ? first.block->describe(first.address, first.bytes)
                                                  : fmt::format("bytes {}-{} of LDS", first.address,
                                                                first.address + first.bytes - 1);
  details.message = first.site != nullptr
                        ? fmt::format("a kernel waits for ever on {}, which nobody is left to change", word)
                        : "a kernel loops for ever without touching memory";
  details.kernel = info_.kernel;
  details.workItem = workItemOf(info_, first.group, first.wave, first.lane);
  if (first.site == nullptr) {
    details.hint = "a plain load is moved out of a loop that waits on it; make the flag volatile or atomic";
  } else if (std::ranges::any_of(waiters_, &Waiter::spinsInManyLanes)) {
    details.hint =
        "the lanes of a wave move in lockstep, so one that takes a lock cannot release it while the others "
        "spin; "
        "let one lane of each wave take it";
  } else if (begun < groupCount(info_)) {
    details.hint =
        fmt::format("only {} of the {} groups fit on the GPU at once, so none may wait for a later one",
                    waiters_.size(), groupCount(info_));
  } else {
    details.hint =
        "check that the flag is set, or the lock released, on every path, and by a wave that is not itself "
        "waiting";
  }
  report::emit(report::Kind::Deadlock, places, [&] { return details; });
}

GroupProgress::GroupProgress(LaunchProgress& launch) : launch_(launch) {
  const std::lock_guard lock(launch_.mutex_);
  launch_.groups_.push_back(this);
}

GroupProgress::~GroupProgress() {
  const std::lock_guard lock(launch_.mutex_);
  launch_.groupsOfTheGone_ += (edges_ + 1) / 2;
  std::erase(launch_.groups_, this);
}

void GroupProgress::begin(uint32_t group, uint32_t waveCount) {
  edges_.store((edges_.load(std::memory_order_relaxed) + 1) | 1, std::memory_order_release);
  group_ = group;
  live_ = (1U << waveCount) - 1;
  atBarrier_ = 0;
  hasPaused_ = false;
  hasMoved_ = true;
}

// Others may complete a round only with what this group did, and only once it no longer counts.
void GroupProgress::end() {
  launch_.moved();
  edges_.store(edges_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  launch_.moved();
}

void GroupProgress::watch(const WaveAccess& access) {
  if (access.operation == Operation::Store) {
    hasMoved_ =
        hasMoved_ || !memoryHolds(access, [&](uint32_t lane, std::byte* to) { access.copyStored(lane, to); });
    return;
  }
  Wave& wave = waves_[access.wave];
  const bool isSync = isSyncRead(access.operation, access.access);
  if (wave.pollsWithSyncRead && !isSync) return;
  wave.pollsWithSyncRead = isSync;
  const uint32_t lane = std::countr_zero(access.lanes);
  const bool isLocking =
      access.access.atomic == ir::AtomicOp::Swap || access.access.atomic == ir::AtomicOp::CompareSwap;
  wave.waiter = {group_,
                 access.wave,
                 lane,
                 access.site,
                 access.block,
                 access.addresses[lane],
                 access.access.bytes,
                 nullptr,
                 isLocking && !std::has_single_bit(access.lanes)};
  if ((access.access.flags & kResultUnused) != 0) hasMoved_ = true;
}

void GroupProgress::afterAtomic(const WaveAccess& access) {
  if (!hasPaused_ || hasMoved_) return;
  hasMoved_ = !memoryHolds(access, [&](uint32_t lane, std::byte* to) {
    const uint64_t old = access.data.back()[lane];
    std::memcpy(to, &old, sizeof old);
  });
}

void GroupProgress::startRound(uint64_t round) {
  round_ = round;
  looping_ = 0;
  hasOpenedBarrier_ = isStuck_ = false;
  waves_.assign(std::bit_width(live_), {});
}

// Brent's search for a cycle: it compares each digest with that at the last power of two.
bool GroupProgress::repeats(Wave& wave, const std::function<uint64_t()>& digest) {
  if (++wave.pauses % kPausesEachDigest != 0) return false;
  const uint64_t count = wave.pauses / kPausesEachDigest;
  if (count % kDigestsOfProgress == 0) hasMoved_ = true;
  if (!launch_.isWatching_) launch_.isWatching_ = true;
  const uint64_t now = digest();
  if (count > 1 && now == wave.landmark) return true;
  if (std::has_single_bit(count)) wave.landmark = now;
  return false;
}

void GroupProgress::pause(uint32_t wave, const std::function<uint64_t()>& digest) {
  hasPaused_ = true;
  const bool hasMoved = std::exchange(hasMoved_, false);
  if (hasMoved) launch_.moved();
  if (const uint64_t round = launch_.round_; hasMoved || round != round_) return startRound(round);
  if (isStuck_) return;
  if ((looping_ >> wave & 1) == 0 && repeats(waves_[wave], digest)) looping_ |= 1U << wave;
  const uint32_t held = hasOpenedBarrier_ ? 0 : atBarrier_;
  if (looping_ == 0 || (live_ & ~looping_ & ~held) != 0 || hasMoved_) return;
  isStuck_ = true;
  LaunchProgress::Waiter waiter{.group = group_, .wave = wave};
  for (auto other = waves_.rbegin(); other != waves_.rend(); ++other) {
    if (other->waiter.site != nullptr) waiter = other->waiter;
  }
  if (held != 0) waiter.barrier = barrier_;
  launch_.stuck(waiter, round_);
}

}  // namespace wavetank::check::waves
