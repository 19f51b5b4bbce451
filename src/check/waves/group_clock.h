// What is ordered before each wave of a group: by barriers, fences, and the sync accesses of any wave.
#pragma once

#include <algorithm>
#include <vector>

#include "check/waves/knowledge.h"
#include "check/waves/shape.h"

namespace wavetank::check::waves {

// Used by one thread, for one group after another. Its time runs on from each to the next.
class GroupClock {
 public:
  // With a cache for each die, plain stores reach other groups only when that is written back.
  GroupClock(Exchange& exchange, bool needsWriteBack)
      : exchange_(exchange), needsWriteBack_(needsWriteBack) {}

  void begin(uint32_t group, uint32_t waveCount);
  void openBarrier();
  void drain(uint32_t wave) { drained_[wave] = time_; }
  void writeBack() { writtenBack_ = time_; }
  void invalidate(uint32_t wave);

  uint32_t time() const { return time_; }
  uint32_t startTime() const { return start_; }
  uint32_t barrierTime() const { return barrier_; }
  void rewind();  // between groups, once no record of LDS is kept

  // Gives the next moment to an access.
  Actor tick(uint32_t wave, Use use, report::TraceRef site, uint32_t laneBytes) {
    time_++;
    const auto gap = [this](uint32_t since) -> uint8_t { return std::min(time_ - since, Actor::kMaxGap); };
    const bool isInformed = (informed_ >> wave & 1) != 0;
    // What it knows of its own group goes out with its flags.
    const bool isBarrierCut = isInformed && learned_[wave].lastNeighbour >= barrier_;
    return Actor::make(group_, time_, gap(drained_[wave]), isBarrierCut ? 0 : gap(barrier_), wave, isInformed,
                       Actor::siteOf(site), laneBytes, use);
  }

  bool isBefore(const Actor& old, const Actor& now) const {
    if (old.group == group_ && (old.wave == now.wave || old.time < barrier_)) return true;
    return now.isInformed != 0 && hasLearnedOf(old, now);
  }
  // When the wave last passed a barrier, or made a known sync write.
  uint32_t lastCut(uint32_t wave) const { return std::max(barrier_, released_[wave]); }
  Cuts cutsOf(uint32_t wave) const { return {barrier_, lastCut(wave)}; }

  // `zero` is the address of the shape's offset 0.
  void releaseGlobal(const Actor& by, const Shape& shape, uintptr_t zero);
  void acquireGlobal(uint32_t wave, const Shape& shape, uintptr_t zero);
  void releaseLocal(const Actor& by, const Shape& shape);
  void acquireLocal(uint32_t wave, const Shape& shape);
  // A sync read has met a plain store, which was therefore a flag.
  void acquireFrom(uint32_t wave, const Actor& store);
  void acquireEverything(uint32_t wave) { learn(wave).seen.stamp = Knowledge::kEverything; }

 private:
  using WaveTimes = std::array<uint32_t, kMaxWaves>;
  struct Learned {
    WaveTimes neighbours;  // up to when it knows each wave of its group
    uint32_t lastNeighbour;
    Knowledge seen;
    Knowledge visible;  // to plain loads: what it had seen at its last invalidation
  };

  bool hasLearnedOf(const Actor& old, const Actor& now) const;
  Learned& learn(uint32_t wave);
  void learnFromNeighbour(uint32_t wave, uint32_t neighbour, uint32_t time);

  Exchange& exchange_;
  bool needsWriteBack_;
  uint32_t writtenBack_ = 0;  // by any wave, since they share the cache
  uint32_t group_ = 0;
  uint32_t waveCount_ = 0;
  uint32_t time_ = 0;
  uint32_t start_ = 0;
  uint32_t barrier_ = 0;
  uint32_t informed_ = 0;  // the waves whose `learned_` is in use
  WaveTimes drained_{};
  WaveTimes released_{};
  std::vector<Learned> learned_;
  std::vector<WaveTimes> localWords_;  // what each word of LDS passes on; several share a slot
};

}  // namespace wavetank::check::waves
