// Finds needless-sync. It follows the run a second time, as if the program had made none of the waits that it
// asked for in so many words. Each pair of accesses that this would leave unordered gives a choice: the
// places of which at least one must keep its wait.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "check/order/advice.h"
#include "check/order/byte_ticks.h"
#include "check/order/page_watcher.h"
#include "check/order/work.h"

namespace wavetank::check {

// Order's lock is held in every call but those of PageWatcher.
class Advisor final : public PageWatcher {
 public:
  void submitted(const WorkRef& work);
  static void follows(Work& work, const Work& earlier);
  void ran(Work& work, const Footprint& footprint);

  // Comes before the host's clock moves. `asked` is null if the call cannot be left out.
  void hostWaits(std::span<const WorkRef> works, const Origin* asked);
  // And this after it.
  void hostHasWaited();
  // The host does something that would go otherwise if these had not finished.
  void hostReliesOn(std::span<const WorkRef> works);
  void hostFrees(const Block& block);

  // As in Order, but without the waits that may go.
  bool isAwaited(const Work& work);
  std::vector<WorkRef> unawaited(uint32_t device);
  bool isOn() const { return isOn_; }

  Waits waits();

  bool isWatching() const override { return hasHostMemory_; }
  void addPages(Ranges& written, Ranges& read) override;
  bool hostTouched(Range range, bool writes, report::TraceRef trace) override;
  void giveUp(Range pages) override;

 private:
  struct TrackState {
    WorkRef last;
    // The commands between these ticks include some whose effects no footprint shows. 0 if there are none.
    uint64_t firstUnseen = 0;
    uint64_t lastUnseen = 0;
  };

  // What one track did to one allocation.
  struct Use {
    Stamp latest;
    ByteTicks writes{};
    ByteTicks reads{};
    Ranges writtenPages{};  // of pinned or managed memory
    Ranges readPages{};

    // The latest tick after `known` whose command conflicts with such an access, or 0.
    uint64_t conflict(uint64_t known, std::span<const Range> ranges, bool isWrite) const;
  };
  struct Allocation {
    uintptr_t end = 0;
    std::vector<Use> uses;
  };
  using Allocations = std::map<uintptr_t, Allocation>;

  void judge(Work& work, const Touch& touch);
  void record(const Work& work, const Touch& touch);
  void need(Work& work, const Stamp& earlier);
  bool needForHost(const Stamp& earlier);
  uint64_t choose(const Stamp& earlier, const WaitClocks& clocks);
  void keep(uint32_t place);
  uint32_t placeOf(const Origin& origin);
  Allocations& allocationsFor(const Block& block);
  template <class Visit>
  void forHostUses(Range range, const Visit& visit);
  void sweep();

  std::mutex mutex_;
  std::atomic<bool> isOn_ = true;
  std::atomic<bool> hasHostMemory_ = false;

  Waits waits_;
  std::unordered_map<report::TraceRef, uint32_t> placeByTrace_;
  std::shared_ptr<WaitClocks> clocks_ = std::make_shared<WaitClocks>();
  Clock kept_;  // what the host is after, whichever waits go

  std::map<uint64_t, TrackState> tracks_;  // by id
  std::map<uint64_t, Clock> unfinished_;   // `kept_` at each one's submission, by its id
  Allocations hostMemory_;
  Allocations deviceMemory_;
  size_t untilSweep_ = 0;
};

}  // namespace wavetank::check
