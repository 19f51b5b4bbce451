// Finds launches whose waves all loop on memory that nobody is left to change.
//
// It goes in rounds. A round starts afresh whenever a wave changes memory or ends, and is complete once
// every live wave has come back to a state that it had in this round, or waits at a barrier for one that has.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <vector>

#include "check/kernel/events.h"
#include "check/waves/record.h"

namespace wavetank::check::waves {

class GroupProgress;

// Safe for many threads.
class LaunchProgress {
 public:
  // `endRun` is called once a deadlock has been reported.
  LaunchProgress(const LaunchInfo& info, std::function<void()> endRun)
      : info_(info), endRun_(std::move(endRun)) {}

 private:
  friend GroupProgress;

  struct Waiter {
    uint32_t group = 0;
    uint32_t wave = 0;
    uint32_t lane = 0;
    report::TraceRef site = nullptr;  // null if its loop touches no memory
    const Block* block = nullptr;
    uintptr_t address = 0;
    uint32_t bytes = 0;
    report::TraceRef barrier = nullptr;  // where others of its group wait for it
    bool spinsInManyLanes = false;
  };

  void moved();
  void stuck(const Waiter& waiter, uint64_t round);
  void report(uint64_t begun);

  const LaunchInfo& info_;
  std::function<void()> endRun_;
  std::atomic<bool> isWatching_ = false;  // some group has looped for long enough to be suspected
  std::atomic<uint64_t> round_ = 1;
  std::atomic<uint32_t> completeRounds_ = 0;  // since anything moved

  std::mutex mutex_;
  std::vector<const GroupProgress*> groups_;
  uint64_t groupsOfTheGone_ = 0;  // begun by those that have left `groups_`
  uint64_t waitersRound_ = 0;
  std::vector<Waiter> waiters_;
  uint32_t hopelessRounds_ = 0;
  std::chrono::steady_clock::time_point stuckSince_;
};

// Used by one thread, for one group after another.
class GroupProgress {
 public:
  explicit GroupProgress(LaunchProgress& launch);
  GroupProgress(const GroupProgress&) = delete;
  GroupProgress& operator=(const GroupProgress&) = delete;
  ~GroupProgress();

  void begin(uint32_t group, uint32_t waveCount);
  void end();
  void beforeAccess(const WaveAccess& access) {
    if (hasPaused_) watch(access);
  }
  void afterAtomic(const WaveAccess& access);
  void consultOutside() { hasMoved_ = true; }
  void reachBarrier(uint32_t waves, report::TraceRef site) {
    atBarrier_ |= waves;
    barrier_ = site;
  }
  void openBarrier() {
    atBarrier_ = 0;
    hasOpenedBarrier_ = true;
  }
  void endWaves(uint32_t waves) {
    live_ &= ~waves;
    hasMoved_ = true;
  }
  void pause(uint32_t wave, const std::function<uint64_t()>& digest);

 private:
  friend LaunchProgress;

  struct Wave {
    uint64_t pauses = 0;  // in this round
    uint64_t landmark = 0;
    LaunchProgress::Waiter waiter;
    bool pollsWithSyncRead = false;
  };

  void watch(const WaveAccess& access);
  void startRound(uint64_t round);
  bool repeats(Wave& wave, const std::function<uint64_t()>& digest);

  LaunchProgress& launch_;
  std::atomic<uint64_t> edges_ = 0;  // beginnings and ends, so it is odd while a group runs
  uint32_t group_ = 0;
  uint32_t live_ = 0;
  uint32_t atBarrier_ = 0;
  uint32_t looping_ = 0;
  report::TraceRef barrier_ = nullptr;
  bool hasPaused_ = false;
  bool hasMoved_ = false;
  bool hasOpenedBarrier_ = false;  // in this round
  bool isStuck_ = false;
  uint64_t round_ = 0;
  std::vector<Wave> waves_;
};

}  // namespace wavetank::check::waves
