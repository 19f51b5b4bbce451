// Finds data that is handed over in the right order, but without the fences that AQL asks for: a release and
// then an acquire, of agent scope between one GPU's kernels, and otherwise of system scope.
//
// A fence acts on a whole GPU's caches, so that of any packet counts, in the order in which they ran.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "check/footprint.h"
#include "check/order/page_watcher.h"
#include "check/order/work.h"

namespace wavetank::check {

// Order's lock is held in `started` and `ran`.
class FenceCheck final : public PageWatcher {
 public:
  void turnOn() { isOn_ = true; }
  void started(const Work& work);
  void ran(const WorkRef& work, const Footprint& footprint);

  bool isWatching() const override { return hidesFromHost_; }
  void addPages(Ranges& written, Ranges& read) override;
  bool hostTouched(Range range, bool writes, report::TraceRef trace) override;
  void giveUp(Range pages) override;
  void report() override;

 private:
  struct Write {
    WorkRef work;
    Touch touch;
    uint64_t time = 0;
  };

  // A GPU, or under kNoDevice the host with the copy engines, which need no fence of their own.
  struct Agent {
    std::deque<Write> writes;  // the latest, oldest first
    uint64_t releasedToAgent = 0;
    uint64_t releasedToSystem = 0;
    std::map<uint32_t, uint64_t> acquired;  // the time up to which it sees each agent's writes
    uint64_t lastBlockAcquired = 0;         // the newest allocation at its last acquire of system scope
  };

  // Either work is null for the host.
  struct Gap {
    WorkRef writer;
    report::TraceRef writeSite = nullptr;
    WorkRef reader;
    report::TraceRef readSite = nullptr;
    BlockRef block;
    Range bytes;
    Scope scope = Scope::System;
    bool lacksRelease = false;
  };

  void judge(const WorkRef& work, const Touch& read);
  void judgeHostsData(const WorkRef& work, const Touch& read);
  void overwrite(const Touch& touch);
  void add(Gap gap);
  template <class Visit>
  void forHiddenFromHost(const Visit& visit);
  static void emit(const Gap& gap);

  std::atomic<bool> isOn_ = false;
  std::atomic<bool> hidesFromHost_ = false;
  std::mutex mutex_;
  uint64_t time_ = 0;
  std::map<uint32_t, Agent> agents_;
  std::unordered_set<uint64_t> hostBlocksWritten_;  // by commands
  std::vector<Gap> gaps_;
};

}  // namespace wavetank::check
