// The one clock that all host threads share, and what it was when each unfinished command was submitted.
#pragma once

#include <cstdint>
#include <map>

#include "check/order/clock.h"

namespace wavetank::check {

// Its ticks are kept in the tracks, so a command needs only the time at which it was submitted.
class HostClock {
 public:
  uint64_t time() const { return time_; }
  Clock now(Edges edges) const;

  // Every command that is unfinished, or yet to come, follows what the host had passed by this time.
  uint64_t floor() const { return pins_.empty() ? time_ : pins_.begin()->first; }

  // A command pins the time of its submission until it has finished.
  uint64_t pin();
  void unpin(uint64_t time);

  // Returns whether the stamp was news.
  bool pass(const Stamp& stamp, Edges edges);

 private:
  uint64_t time_ = 0;
  std::map<uint64_t, uint64_t> pins_;  // how many at each time
};

}  // namespace wavetank::check
