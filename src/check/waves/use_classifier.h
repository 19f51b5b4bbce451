// Tells data from synchronisation, by an access's marks and by what its wave did just before.
#pragma once

#include <algorithm>
#include <vector>

#include "check/kernel/events.h"
#include "check/waves/record.h"

namespace wavetank::check::waves {

// Whether an atomic leaves memory as it is, whatever that holds. Optimised code has a load instead.
bool onlyReads(const WaveAccess& atomic);

// Whether a load has a scope, or gives a compare-and-swap its first guess.
constexpr bool isSurelySync(ir::Access load) {
  load.flags &= ~kPolls;
  return isSyncRead(Operation::Load, load);
}

// Used by one thread, for one group after another.
class UseClassifier {
 public:
  explicit UseClassifier(bool hasScopes) : hasScopes_(hasScopes) {}

  void begin();
  void openBarrier() { looping_ = {}; }
  void seeSeveralLoads() { looping_ = {}; }
  void invalidate(uint32_t wave) { fenced_ |= 1U << wave; }
  void pause();

  // Whether the machine code says what the access is, so that nothing is guessed.
  bool isExact(const WaveAccess& access) const { return hasScopes_ && access.block != nullptr; }

  Use classify(const WaveAccess& access) {
    if (isExact(access) && access.operation != Operation::Atomic) return classifyByScope(access);
    if (access.operation != Operation::Load) return classifyWrite(access);
    if (isSyncRead(access.operation, access.access)) return Use::SyncRead;
    const bool isRepeat = access.site == looping_.site && access.start == looping_.start;
    looping_ = {access.site, access.start, isRepeat ? looping_.repeats + 1 : 0};
    return !pollingSites_.empty() && access.site != nullptr && polls(access.site->id) ? Use::SyncRead
                                                                                      : Use::Read;
  }

  // Whether a plain load has been seen to poll. Its loop may span calls, which hides it from the marks.
  bool polls(uint32_t site) const { return std::ranges::find(pollingSites_, site) != pollingSites_.end(); }

 private:
  struct Looping {
    report::TraceRef site = nullptr;
    uintptr_t start = 0;
    uint32_t repeats = 0;
  };
  // A word that waves have tried to take as a lock.
  struct Lock {
    uintptr_t address = 0;
    uint64_t group = 0;
    uint32_t waves = 0;
  };

  static Use classifyByScope(const WaveAccess& access);
  Use classifyWrite(const WaveAccess& access);
  void noteLocking(const WaveAccess& atomic);
  bool unlocks(const WaveAccess& store) const;

  bool hasScopes_;
  uint64_t group_ = 0;   // how many it has begun
  uint32_t fenced_ = 0;  // the waves that have made no global store since they invalidated
  Looping looping_;      // the running wave's last plain loads, with no write since
  std::vector<uint32_t> pollingSites_;
  std::vector<Lock> locks_;  // by address; several share a slot
};

}  // namespace wavetank::check::waves
