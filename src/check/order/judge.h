// Compares each command that finishes with the history of the memory that it touched.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "check/order/conflict.h"
#include "check/order/history.h"
#include "check/order/host_clock.h"

namespace wavetank::check {

// Lets `work` follow `earlier` and all that that follows.
void gain(Work& work, const Work& earlier, bool bothEdges);

// Used under Order's lock.
//
// Commands also hand data over through flags and atomics. Footprints do not say when in a command each
// access came, so one that observes a word gains, for all its length, the whole of the command that wrote it.
// It may finish before the writer does. Its conflicts are therefore held back while a running command could
// still explain them, and are dropped if it does.
class Judge {
 public:
  explicit Judge(const HostClock& host) : host_(host) {}

  void setPedantic(bool pedantic) { pedantic_ = pedantic; }
  bool isPedantic() const { return pedantic_; }

  void started(const WorkRef& work);
  // `mayGain` is false if the caller has found the writer that the command observed.
  void touched(const WorkRef& work, const Footprint& footprint, bool mayGain = true);
  void allocated(const WorkRef& work, const BlockRef& block);
  // `work` is null if the host frees it.
  void freed(const WorkRef& work, const Origin& origin, const BlockRef& block, uint64_t now);
  void signalled(const WorkRef& work, const Touch& word, uint64_t value);
  // The first of the word's latest writes that satisfied a wait. Null if no queue wrote the value found.
  WorkRef signalOf(const Touch& word, uint64_t found, const std::function<bool(uint64_t)>& satisfies);
  // The host has read a flag of a command that is still running.
  void handedToHost(const Work& work);

  // Ends a command, or a free by the host. Returns the conflicts that are now certain.
  std::vector<Conflict> settle(const Work* finished, uint64_t now);

 private:
  // A conflict with an access that has finished already.
  struct Suspect {
    Conflict conflict;
    Stamp earlier;
    bool isSync = false;
    uint64_t heldAt = 0;
  };
  using Past = std::array<Clock, 2>;

  // The present command has handed its data over, so whatever finished after this time may follow it.
  struct HandOver {
    uint64_t plain = UINT64_MAX;
    uint64_t sync = UINT64_MAX;
  };

  void gainFromWriters(Work& work, const Touch& touch, const Manner& manner, Past& syncPast);
  void findEarlierObservers(const Work& work, const Clock& atStart, const Touch& touch, const Manner& manner);
  void excuse(const Work& work, bool itself, bool forSync);
  void compare(const Side& side, const Manner& manner, const RangeList& ranges, const Past& past);
  void compareWithRecord(const Side& side, const Manner& manner, std::span<const Range> ranges,
                         const Record& record, std::array<uint64_t, 2> known);
  void compareWithLifetime(const Side& side, const Touch& touch, const Past& past);
  void suspect(Conflict conflict, const Stamp& earlier, bool isSync);
  History::Horizon horizon(uint64_t oldestStart = 0) const;

  const HostClock& host_;
  bool pedantic_ = false;
  History history_;
  std::vector<WorkRef> running_;
  std::vector<Suspect> suspects_;
  std::vector<Conflict> certain_;
  HandOver handOver_;
  std::array<Clock, 2> excused_;  // by whether the later access is a sync access
};

}  // namespace wavetank::check
