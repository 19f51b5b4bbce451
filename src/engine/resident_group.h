// The memory of one group while it is in flight: its LDS, and each wave's frame, registers and stack.
#pragma once

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "engine/mapping.h"
#include "engine/routines.h"
#include "engine/wave.h"

namespace wavetank::engine {

// Used for one group after another, so that setting up the next takes a few stores.
class ResidentGroup {
 public:
  struct alignas(64) WaveState {
    Wave wave{};
    CompiledEntry entry = nullptr;  // null to interpret
    Routine* routine = nullptr;
    uint32_t frameCapacity = 0;
    std::unique_ptr<std::byte, decltype(&std::free)> frame{nullptr, std::free};
    RegisterUse written;  // since the checker's were last cleared

    // Points the wave at the start of `next`.
    void enter(Routine& next, const jit::CompiledCode* code) {
      routine = &next;
      entry = code != nullptr ? code->entry() : nullptr;
      wave.resume = 0;
      const uint32_t needed = code != nullptr ? code->frameBytes() : next.bytecode.frameBytes;
      if (needed > frameCapacity) [[unlikely]]
        growFrame(needed);
    }
    void growFrame(uint32_t bytes);
    void clearCheckerRegisters();
    uint64_t digest() const;
  };

  ResidentGroup();
  ResidentGroup(const ResidentGroup&) = delete;
  ResidentGroup& operator=(const ResidentGroup&) = delete;
  ~ResidentGroup();

  void prepare(const Launch& launch);
  void start(std::array<uint32_t, 3> id, Routine& entry, const jit::CompiledCode* code);

  // Ends its part in the launch.
  void release();

  ir::GroupObserver* observer() const { return observer_.get(); }
  const Group& group() const { return group_; }
  WaveState& operator[](size_t wave) { return waves_[wave]; }

  Relay& relay() { return group_.relay; }
  bool isInStep() const { return runnable == (1U << group_.waveCount) - 1 && !hasJumped; }

  bool hasJumped = false;  // then its waves may be in different functions
  // A bit for each wave.
  uint32_t runnable = 0;
  uint32_t atBarrier = 0;

 private:
  static constexpr size_t kMostWaves = 1024 / ir::kWaveSize;

  void numberLanes(std::array<uint32_t, 3> size);
  void linkWaves();

  Group group_{};
  size_t stackSpacing_ = 0;
  std::array<uint32_t, 3> size_{};
  std::array<WaveState, kMostWaves> waves_;
  std::vector<LocalIds> localIds_;
  std::unique_ptr<ir::GroupObserver> observer_;
  uint32_t localBytesUsed_ = 0;  // by the last launch
  Mapping stacks_;               // with the registers
};

}  // namespace wavetank::engine
