// What the waves of a checked launch do, as the checks between waves see it.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "check/heap.h"
#include "ir/observer.h"
#include "report/sink.h"

namespace wavetank::check {

struct LaunchInfo {
  std::string kernel;  // demangled
  std::shared_ptr<const isa::CodeObject> code;
  report::TraceRef launchedAt = nullptr;
  std::array<uint32_t, 3> gridSize{};  // in work-items
  std::array<uint32_t, 3> groupSize{};
  uint32_t localBytes = 0;
  uint32_t privateBytes = 0;
  uintptr_t imageBase = 0;
  bool isOpenCl = false;  // it only chooses the words of hints
  // To be asked again and again while the waves can do nothing until memory changes: whether nobody outside
  // the launch is left to change it. `moved` says that they got further after all.
  std::function<bool()> isHopeless;
  std::function<void()> moved;

  report::WorkItem workItem(std::array<uint32_t, 3> group, uint32_t wave, uint32_t lane) const;
};

// Access::flags that `markSynchronization` may set. Engines ignore them.
enum SyncFlag : uint8_t {
  kSeedsAtomic = 8,  // a load that only gives a compare-and-swap its first guess
  kPolls = 16,       // a plain load that a loop may be waiting on
  kFlagStore = 32,
  kResultUnused = 64,  // an atomic that tells its wave nothing
};

enum class Operation : uint8_t { Load, Store, Atomic };

constexpr bool isSyncRead(Operation operation, ir::Access access) {
  const bool isCoherent = (access.flags & (ir::kCoherent | ir::kNonTemporal)) == ir::kCoherent;
  return operation == Operation::Atomic ||
         (operation == Operation::Load && (isCoherent || (access.flags & (kSeedsAtomic | kPolls)) != 0));
}

// Some lanes of one instruction, all in bounds, and all in LDS or all in one block that is not Internal.
struct WaveAccess {
  Operation operation = Operation::Load;
  ir::Access access;  // its space is Global or Local, and its offset is in `addresses` already
  uint32_t wave = 0;
  report::TraceRef site = nullptr;
  uint64_t lanes = 0;  // never 0
  // In LDS, offsets. A copy would stall on the stores that have just made them.
  const ir::Lanes& addresses;
  uintptr_t start = 0;  // of the bytes of those lanes
  uintptr_t end = 0;
  Block* block = nullptr;           // null in LDS
  uintptr_t memoryOffset = 0;       // added to an address, it gives the byte itself
  std::span<const ir::Lanes> data;  // of a store or an atomic

  // Copies the `access.bytes` bytes that a lane stores.
  void copyStored(uint32_t lane, std::byte* to) const {
    for (size_t done = 0; const ir::Lanes& operand : data) {
      const uint64_t bits = operand[lane];
      const size_t bytes = std::min<size_t>(operand.bytes, access.bytes - done);
      std::memcpy(to + done, &bits, bytes);
      done += bytes;
    }
  }
};

// Plain loads in the same lanes, at fixed distances from the first of them, as an unrolled loop makes.
struct Echoes {
  struct Load {
    uint32_t distance = 0;
    uint32_t bytes = 0;
    report::TraceRef site = nullptr;
  };
  std::vector<Load> loads;
  uint32_t reach = 0;  // from a lane's first byte to past its last
};

}  // namespace wavetank::check
