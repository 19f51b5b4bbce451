// The checks between the waves of one launch: lds-race, global-race, barrier-divergence and deadlock.
#pragma once

#include <functional>
#include <memory>

#include "check/kernel/events.h"

namespace wavetank::check {

// Sets SyncFlags on a function's accesses, and drops the Fences that cannot matter to these checks; the
// rest become events. The function is tidy and swept, and its pure nodes still float.
void markSynchronization(ir::Function& function);

// Used by one thread, for one group after another. The waves of a group take turns.
class GroupOrder {
 public:
  virtual ~GroupOrder() = default;

  virtual void begin(std::array<uint32_t, 3> group, uint32_t waveCount) = 0;
  virtual void end() = 0;

  // Before the access is made. Another thread's wave may come between this and the access.
  virtual void beforeAccess(const WaveAccess& access) = 0;
  // The same for many loads from LDS, given the first. If it refuses, they must come one by one. The echoes
  // last until the group ends.
  virtual bool takeLocalLoads(const WaveAccess& first, const Echoes& echoes) = 0;
  // For a sync read, again once it has been made. An atomic's `data` then ends with its result.
  virtual void afterSyncRead(const WaveAccess& access) = 0;
  virtual void fence(uint32_t wave, ir::FenceKind kind) = 0;
  // The wave reads the clock, interrupts the host, or makes a sync read of an Internal block. It may then be
  // waiting for something that these events do not show, and is not deadlocked.
  virtual void consultOutside(uint32_t wave) = 0;

  // `waves` has a bit for each.
  virtual void reachBarrier(uint32_t waves, report::TraceRef site) = 0;
  virtual void openBarrier() = 0;  // every wave that has not ended is at one
  virtual void endWaves(uint32_t waves) = 0;

  // The wave has looped for a while, and gives up its turn. `digest` is slow: it hashes all of the wave's
  // own state, with its place in the code and its private memory.
  virtual void pause(uint32_t wave, const std::function<uint64_t()>& digest) = 0;
};

// Lasts for the launch. Safe for many threads.
class LaunchOrder {
 public:
  virtual ~LaunchOrder() = default;
  virtual std::unique_ptr<GroupOrder> makeGroupOrder() = 0;
};

// The info outlives it.
std::unique_ptr<LaunchOrder> makeLaunchOrder(const LaunchInfo& info);

}  // namespace wavetank::check
