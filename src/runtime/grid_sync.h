// What the groups of a cooperative launch meet through.
#pragma once

#include <array>
#include <cstdint>

namespace wavetank::runtime {

// The hidden argument "multigrid sync" points to it. Its layout is the device library's, up to `groups`.
struct GridSync {
  using Barrier = std::array<uint32_t, 2>;

  uint64_t allGridsBarrier = 0;  // the address of the first grid's `sharedBarrier`, if several work together
  uint32_t gridIndex = 0;
  uint32_t grids = 0;
  uint64_t itemsBefore = 0;  // in the grids of lower index
  uint64_t itemsInAll = 0;
  Barrier ownBarrier{};  // for GPUs that have none in hardware
  uint32_t groups = 0;

  uint32_t hardwareBarrier = 0;  // see lift/grid_barrier.h
  Barrier sharedBarrier{};
};

}  // namespace wavetank::runtime
