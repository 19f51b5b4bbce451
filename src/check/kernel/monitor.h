// Watches one launch of an instrumented kernel.
#pragma once

#include <map>
#include <mutex>

#include "check/kernel/sites.h"
#include "check/kernel/wave_order.h"

namespace wavetank::check {

class LaunchMonitor final : public ir::LaunchObserver {
 public:
  struct Reach {
    std::vector<Range> launchData;  // the arguments and the like, which are not in the Heap
    // Whether the program's own memory is there and legal, as it is with XNACK.
    std::function<bool(uintptr_t address, size_t bytes)> mayUsePageable;
    uint32_t device = 0;
    uint64_t peers = 0;  // a bit for each other device whose memory it may use
  };

  LaunchMonitor(LaunchInfo info, Reach reach);

  std::unique_ptr<ir::GroupObserver> makeGroupObserver() override;

  // Once the launch is over.
  Footprint finish();

 private:
  class GroupMonitor;

  void collect(Site& site);

  const LaunchInfo info_;
  const Reach reach_;
  std::unique_ptr<LaunchOrder> order_;
  std::mutex mutex_;
  std::map<std::pair<uint32_t, uint64_t>, Site::Log> logs_;  // by the ids of the site and the block
};

}  // namespace wavetank::check
