// Feeds made-up events to the checks between waves, and collects what they report.
#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <vector>

#include "check/kernel/wave_order.h"

namespace wavetank::check::test {

struct Finding {
  report::Kind kind;
  std::vector<uint64_t> lines;  // of its places, in order
  report::Details details;
};
struct RunEnded {};

// Bytes that one instruction touches: lane n at offset + n * stride.
struct At {
  uint64_t offset = 0;
  uint8_t bytes = 4;
  uint64_t lanes = 1;
  int64_t stride = 4;
  bool isLocal = false;
  uint8_t flags = 0;
};

constexpr At kFlag{.offset = 8};

class Launch;

// A wave of a running group. A "line" stands for an instruction.
struct Wave {
  Launch& launch;
  GroupOrder& order;
  uint32_t index;

  void load(uint64_t line, At at) const;
  // That many loads on successive lines, each further on than the last.
  void loadLocalRun(uint64_t line, At at, uint32_t count, uint32_t distance) const;
  void poll(uint64_t line, At at) const;  // a coherent load
  void store(uint64_t line, At at, uint32_t value = 1) const;
  void atomic(uint64_t line, At at, ir::AtomicOp op = ir::AtomicOp::Add, uint32_t value = 1) const;
  void fence(ir::FenceKind kind = ir::FenceKind::Invalidate) const { order.fence(index, kind); }
  void reachBarrier(uint64_t line) const;

 private:
  WaveAccess describe(Operation operation, uint64_t line, At at, ir::AtomicOp op, ir::Lanes& addresses,
                      std::array<uint64_t, ir::kWaveSize>& elements) const;
  void access(Operation operation, uint64_t line, At at, ir::AtomicOp op, uint32_t value) const;
};

struct Group {
  Launch& launch;
  GroupOrder& order;
  uint32_t waveCount;

  Wave operator[](uint32_t wave) const { return {launch, order, wave}; }
  void barrier() const;
};

// Only plain stores to LDS are made, so atomics seem to change nothing. The block's pages are all zero.
class Launch {
 public:
  explicit Launch(uint32_t groups = 4, size_t blockBytes = size_t{1} << 20);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  Group begin(uint32_t number, uint32_t waveCount = 4);  // as if on a thread of its own
  std::vector<Finding> finish();

  LaunchInfo info;
  Block block;
  std::vector<std::byte> local;
  std::deque<Echoes> echoes;

 private:
  std::unique_ptr<LaunchOrder> order_;
  std::vector<std::unique_ptr<GroupOrder>> groups_;
};

inline auto isFinding(report::Kind kind, const std::vector<uint64_t>& lines) {
  return testing::AllOf(testing::Field(&Finding::kind, kind), testing::Field(&Finding::lines, lines));
}

}  // namespace wavetank::check::test
