// The memory that a translated kernel shares with the host that launches it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/ir.h"

namespace wavetank::ptx {

// A wave is a warp, whose thread t is lanes t and t + 32.
constexpr uint32_t kWarpSize = 32;

// The least stack of a kernel whose depth is unknown. The card sets it aside for every thread that it could
// hold, so it is less than the CPU's engines give.
constexpr uint32_t kDynamicStackBytes = 16 * 1024;

// A kernel's one parameter is this block, directly followed by its arguments, padded to
// Translation::parameterBytes. It is launched with a CUDA block for each group, of kWarpSize threads in X for
// each wave, and with `sharedBytesFor(localBytes)` of dynamic shared memory.
struct alignas(64) LaunchBlock {
  std::array<std::byte, 64> dispatchPacket{};
  uint64_t imageBase = 0;
  uint64_t queue = 0;
  uint64_t dispatchId = 0;
  uint64_t stop = 0;    // the address of a zeroed Stop, in mapped host memory
  uint64_t ranges = 0;  // if checked: the Ranges that may be touched, sorted and not overlapping
  uint64_t misses = 0;  // if checked: a zeroed Miss for each of Translation::accesses
  uint32_t rangeCount = 0;
  uint32_t localBytes = 0;
  std::array<uint32_t, 3> gridSize{};  // in work-items
  std::array<uint32_t, 3> groupSize{};
  std::array<uint32_t, 3> firstGroup{};  // added to the block's index, since CUDA's grids are smaller
  std::array<uint32_t, 2> reciprocal{};  // reciprocalOf the group's size in X and Y
};

// `id * reciprocalOf(size) >> kReciprocalBits` is `id / size`, for any group.
constexpr uint32_t kReciprocalBits = 20;
constexpr uint32_t reciprocalOf(uint32_t size) { return ((1U << kReciprocalBits) + size - 1) / size; }

// Filled in by the first wave that stops the launch, which then traps. The card's own faults leave it empty.
struct Stop {
  uint32_t claims;
  uint32_t site;  // 1 + an index into Translation::stops; written last
  uint64_t address;
  std::array<uint32_t, 3> group;
  uint32_t wave;
};

struct Range {
  uint64_t start;
  uint64_t end;
};

// The lanes that one access refused, and the first of them to say so.
struct Miss {
  static constexpr uint32_t kMostCallers = 16;

  uint64_t count;
  uint64_t address;  // of its first byte; in LDS or private memory, the high half is that aperture
  std::array<uint32_t, 3> group;
  uint32_t item;  // 64 x its wave + its lane
  uint32_t depth;
  uint32_t reserved;
  std::array<uint32_t, kMostCallers> callers;  // the call at depth d, from 0, is at d % kMostCallers
};

}  // namespace wavetank::ptx
