// What commands have done to each allocation, for as long as another command could be unordered with it.
#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "check/footprint.h"
#include "check/order/byte_ticks.h"
#include "check/order/work.h"

namespace wavetank::check {

// A Touch without its bytes.
struct Manner {
  report::TraceRef site = nullptr;
  bool writes = false;
  bool isSync = false;
  bool mayBeFlag = false;
  bool publishes = false;
  bool observes = false;   // a sync access whose value matters to the command
  bool onlyReads = false;  // it observes words that the command does not write

  bool operator==(const Manner&) const = default;
};

// What one place did on one track. Whatever is unordered with an earlier touch of a byte is unordered with
// a later one too, so only the last is kept.
struct Record {
  Manner manner;
  WorkRef latest;
  BlockRef block;  // the innermost, at the latest touch
  ByteTicks bytes;
  size_t runsAfterDrop = 0;
};

struct TrackHistory {
  Stamp latest;
  std::vector<Record> records;
};

// A value that a queue wrote to a word.
struct Signal {
  uintptr_t address = 0;
  uint64_t value = 0;
  WorkRef work;
};

struct BlockHistory {
  std::vector<TrackHistory> tracks;
  std::unique_ptr<std::deque<Signal>> signals;  // the latest, oldest first
  WorkRef allocatedBy;                          // if in stream order

  // Kept while commands that were running at the free may yet turn out to have used the block.
  struct Free {
    Origin origin;
    WorkRef work;  // null if the host freed it
    uint64_t at = 0;
  };
  std::unique_ptr<Free> freed;
};

// Pieces of a pool share the history of the allocation that they lie in.
class History {
 public:
  // How far every unfinished and future command is known to have got.
  struct Horizon {
    uint64_t hostTime = 0;
    Edges edges = kPromised;
    uint64_t oldestStart = 0;  // of the commands that are running

    uint64_t tickOf(const Track& track) const { return track.passedAt(hostTime, edges); }
    bool covers(const Stamp& stamp) const { return tickOf(*stamp.track) >= stamp.tick; }
  };

  BlockHistory& of(const Block& block) { return blocks_[block.root().id]; }
  void erase(const Block& block) { blocks_.erase(block.root().id); }

  void add(const WorkRef& work, const Touch& touch, const Manner& manner, const Horizon& horizon);

  // Drops what is behind the horizon, but only once enough has been added to pay for the search.
  void sweep(const Horizon& horizon);

 private:
  std::unordered_map<uint64_t, BlockHistory> blocks_;
  size_t added_ = 0;  // since the last sweep
  size_t kept_ = 0;   // by it
};

}  // namespace wavetank::check
