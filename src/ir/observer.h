// How instrumented code, and the engine that runs it, tell a checker what the waves do.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>

#include "ir/ir.h"

namespace wavetank::ir {

// An operand of Observe. A Bool is given as regular, with a bit for each lane in `first`.
struct Lanes {
  const void* elements = nullptr;  // one for each lane; null if the value is regular
  uint64_t first = 0;              // of a regular value; else it is added to each element, in 64 bits
  int64_t stride = 0;
  uint64_t bytes = 8;  // of an element

  uint64_t operator[](uint32_t lane) const {
    const uint64_t own = elements == nullptr ? stride * uint64_t{lane}
                         : bytes == 8        ? static_cast<const uint64_t*>(elements)[lane]
                                             : static_cast<const uint32_t*>(elements)[lane];
    return bytes == 8 || elements != nullptr ? first + own : static_cast<uint32_t>(first + own);
  }
};

constexpr size_t kMostObserved = 16;

// What Answer and LaneAnswer read, until the next Observe.
struct Answers {
  alignas(64) uint32_t lanes[64][kWaveSize];
  uint64_t words[64];
  bool areZeros;  // all of the above, as nearly always; it lets an engine run code that assumes so
  uint64_t others[32];
};

struct Observation {
  uint64_t imm;
  uint32_t pc;
  uint32_t wave;
  const Lanes* operands;
  uint64_t operandCount;
};

// Waves that have had their turns, as a bit for each.
struct Stops {
  uint32_t ended = 0;
  uint32_t atBarrier = 0;
  std::array<uint32_t, 16> barrierPcs;  // by wave
};

// Used by one thread, for one group after another.
class GroupObserver {
 public:
  virtual ~GroupObserver() = default;

  virtual void begin(std::array<uint32_t, 3> group, uint32_t waveCount, std::byte* localMemory) = 0;
  virtual void end() = 0;
  virtual const Answers& observe(const Observation& observation) = 0;
  // After each round of turns, and before each pause.
  virtual void noteStops(const Stops& stops) = 0;
  virtual void openBarrier() = 0;
  // A wave gives up its turn in a loop. `digest` is slow: it hashes all of the wave's own state.
  virtual void pause(uint32_t wave, const std::function<uint64_t()>& digest) = 0;
};

// Safe for many threads. Its group observers are gone before the launch returns.
class LaunchObserver {
 public:
  virtual ~LaunchObserver() = default;
  virtual std::unique_ptr<GroupObserver> makeGroupObserver() = 0;
};

}  // namespace wavetank::ir
