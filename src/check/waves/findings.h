// Turns what the checks between waves find into reports.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "check/kernel/events.h"
#include "check/waves/record.h"

namespace wavetank::check::waves {

// Groups are numbered along x, then y, then z.
uint32_t groupNumber(const LaunchInfo& info, std::array<uint32_t, 3> group);
uint64_t groupCount(const LaunchInfo& info);
// "work-item (70, 0, 0) of group (2, 0, 0)", or with no lane "wave 1 of group (2, 0, 0)".
std::string nameOf(const LaunchInfo& info, uint32_t group, uint32_t wave, std::optional<uint32_t> lane);
report::WorkItem workItemOf(const LaunchInfo& info, uint32_t group, uint32_t wave, uint32_t lane);

struct Race {
  Actor first;
  Actor second;
  const Block* block;      // null in LDS
  uintptr_t lineAddress;   // in LDS, an offset
  uint64_t bytes;          // of that line
  bool isOneWord = false;  // on both sides, as a flag would be
};

// The races of a launch. Safe for many threads.
//
// In unoptimised code, only a later compare-and-swap shows that a load was just its first guess. So a race
// between a plain load and a sync write is held back until the launch ends.
class LaunchRaces {
 public:
  explicit LaunchRaces(const LaunchInfo& info) : info_(info) {}

  void add(const Race& race, uint64_t count);
  void noteSeed(uint32_t site);
  void emitHeld();
  void abandon();  // reports no more, and says so

 private:
  void emit(const Race& race, uint64_t count) const;

  const LaunchInfo& info_;
  std::atomic<bool> isAbandoned_ = false;
  std::mutex mutex_;
  std::map<uint64_t, std::pair<Race, uint64_t>> held_;
  std::set<uint32_t> seeds_;
};

// Folds one thread's repeats.
class GroupRaces {
 public:
  explicit GroupRaces(LaunchRaces& launch) : launch_(launch) {}

  void add(const Race& race);
  void noteSeed(uint32_t site);
  void flush();
  void abandon() { launch_.abandon(); }

 private:
  LaunchRaces& launch_;
  std::unordered_map<uint64_t, std::pair<Race, uint64_t>> repeats_;
  uint32_t lastSeed_ = 0;
};

struct Arrival {
  uint32_t wave;
  report::TraceRef site;
};
void reportDivergence(const LaunchInfo& info, uint32_t group, Arrival one, Arrival other, uint64_t count);

}  // namespace wavetank::check::waves
