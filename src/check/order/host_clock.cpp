#include "check/order/host_clock.h"

#include <algorithm>

namespace wavetank::check {
namespace {

// Reached only while one command stays unfinished through this many waits. It then seems to follow more
// than it does, which can hide a race but not invent one.
constexpr size_t kMaxPasses = 1024;

}  // namespace

Clock HostClock::now(Edges edges) const {
  Clock clock(edges);
  clock.joinHost(time_);
  return clock;
}

uint64_t HostClock::pin() {
  ++pins_[time_];
  return time_;
}

void HostClock::unpin(uint64_t time) {
  const auto entry = pins_.find(time);
  if (--entry->second == 0) pins_.erase(entry);
}

bool HostClock::pass(const Stamp& stamp, Edges edges) {
  std::vector<Track::Pass>& passes = stamp.track->passes[edges];
  if (!passes.empty() && passes.back().tick >= stamp.tick) return false;
  ++time_;
  if (!passes.empty() && pins_.lower_bound(passes.back().hostTime) == pins_.end()) {
    passes.back().tick = stamp.tick;  // no command can tell the two apart
  } else {
    passes.push_back({time_, stamp.tick});
  }
  const auto needed = std::ranges::upper_bound(passes, floor(), {}, &Track::Pass::hostTime);
  if (needed - passes.begin() > 1) passes.erase(passes.begin(), needed - 1);
  if (passes.size() > kMaxPasses) {
    const auto middle = passes.begin() + kMaxPasses / 2;
    (middle - 1)->tick = middle->tick;
    passes.erase(middle);
  }
  if (edges == kPromised) stamp.track->hostTick.store(stamp.tick, std::memory_order_release);
  return true;
}

}  // namespace wavetank::check
