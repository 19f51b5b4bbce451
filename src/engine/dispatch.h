// One launch on the CPU. Threads claim groups in order. A group stays on one thread, where its waves take
// turns: each runs until it ends, reaches a barrier, or has waited for a while.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "engine/engine.h"
#include "engine/routines.h"
#include "engine/threads.h"

namespace wavetank::engine {

class Dispatch {
 public:
  Dispatch(const Launch& launch, Routines& routines, HelperPool& pool);

  // A launch that is expected to be brief starts without helpers, as waking them would take longer.
  Outcome run(bool expectBrief);

  uint64_t groupCount() const { return groupCount_; }

 private:
  class Worker;

  void work(HelperPool::Offer* offer);

  const Launch& launch_;
  Routines& routines_;
  HelperPool& pool_;
  Routine& entry_;

  std::array<uint32_t, 3> groupsOnAxis_{};
  uint64_t groupCount_ = 1;

  std::atomic<bool> stopped_ = false;
  alignas(64) std::atomic<uint64_t> nextGroup_ = 0;
  std::atomic<uint32_t> parkedWaves_ = 0;
  std::mutex mutex_;
  Outcome outcome_;
  std::exception_ptr failure_;
};

// How long waking a helper takes, roughly.
constexpr std::chrono::microseconds kBriefLaunch{40};

}  // namespace wavetank::engine
