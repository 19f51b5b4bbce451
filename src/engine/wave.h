// The state of a running wave. Interpreted and compiled code both work on it, so the compiler process
// builds these offsets into its code.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/observer.h"
#include "ir/program.h"

namespace wavetank::engine {

struct Launch;
struct Wave;

// What compiled code calls instead of doing it itself. See memory.h.
struct Services {
  using Access = void (*)(Wave* wave, uint64_t access, uint64_t mask, const uint64_t* addresses, void* data,
                          uint32_t firstLane);
  Access load;
  Access store;
  Access atomic;
  uint64_t (*clock)(uint64_t ticksEachMicrosecond);
  void (*interrupt)(Wave* wave);
  const ir::Answers* (*observe)(Wave* wave, uint64_t imm, const ir::Lanes* operands, uint64_t count);
};

enum class Stop : uint32_t { End, Barrier, Yield, Jump, Trap };
constexpr uint32_t bitOf(Stop stop) { return 1U << static_cast<uint32_t>(stop); }

// While a group's waves keep in step, compiled code goes from one to the next by itself. So the Stop that it
// returns is the runner's, and those before the runner have all made the one stop that is left in `stops`.
struct Relay {
  static constexpr uint32_t kEitherStop = bitOf(Stop::End) | bitOf(Stop::Barrier);

  Wave* runner;
  uint32_t stops;  // at which it may go on: either for the first wave of a round, and then that wave's
};

// What the waves of a group share.
struct Group {
  uint32_t id[3];
  uint32_t waveCount;
  uint64_t arguments;
  uint64_t dispatchPacket;
  uint64_t queue;
  uint64_t dispatchId;
  uint64_t imageBase;
  std::byte* local;  // any signed 32-bit offset from here is mapped: hardware ignores stray LDS accesses
  uint32_t privateBytes;
  float one = 1;  // a factor that LLVM cannot drop
  Services services;
  const Launch* launch;
  ir::GroupObserver* observer;
  Relay relay;
};

struct LocalIds {
  alignas(64) uint32_t byAxis[3][ir::kWaveSize];
};

struct Wave {
  Group* group;
  std::byte* frame;  // the running function's values, which outlast a Barrier or Yield; 64-byte aligned
  ir::Registers* registers;
  std::byte* privateMemory;  // word w of lane l is at 4 * (w * kWaveSize + l)
  const LocalIds* localIds;
  uint64_t liveLanes;
  uint32_t index;
  uint32_t resume;  // where to go on, as the function numbers it; 0 is its start
  int32_t budget;   // a Yield takes its cost from this, and stops the wave once nothing is left
  uint32_t pc;      // of the last operation that could fault
  uint64_t detail;  // a Jump's address, or a Trap's number
  Wave* next[2];    // in the relay, after an End and after a Barrier; null to return
};

using CompiledEntry = Stop (*)(Wave* wave, std::byte* frame, Group* group);

// MXCSR. Compiled code may set the second while it runs, and so while a service does.
constexpr uint32_t kDefaultFloatMode = 0x1f80;
constexpr uint32_t kDenormalsAreZeros = 0x40;

constexpr int32_t kWaveBudget = 512;
constexpr int32_t kJumpCost = 4;
constexpr int32_t costOf(ir::Pause pause) {
  return pause == ir::Pause::Sleep ? kWaveBudget / 2 : pause == ir::Pause::Poll ? 16 : 1;
}

struct InputPlace {
  bool inWave;  // else in its Group
  size_t offset;
};

// Where a uniform input is kept.
constexpr InputPlace placeOf(ir::Input input) {
  switch (input) {
    case ir::Input::WaveInGroup: return {true, offsetof(Wave, index)};
    case ir::Input::LiveLanes: return {true, offsetof(Wave, liveLanes)};
    case ir::Input::WavesInGroup: return {false, offsetof(Group, waveCount)};
    case ir::Input::Arguments: return {false, offsetof(Group, arguments)};
    case ir::Input::DispatchPacket: return {false, offsetof(Group, dispatchPacket)};
    case ir::Input::Queue: return {false, offsetof(Group, queue)};
    case ir::Input::DispatchId: return {false, offsetof(Group, dispatchId)};
    case ir::Input::ImageBase: return {false, offsetof(Group, imageBase)};
    default: return {false, offsetof(Group, id) + sizeof(uint32_t) * static_cast<size_t>(input)};
  }
}

constexpr size_t axisOf(ir::Input localId) {
  return static_cast<size_t>(localId) - static_cast<size_t>(ir::Input::LocalIdX);
}

}  // namespace wavetank::engine
