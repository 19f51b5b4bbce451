// The words of the findings about a kernel's own accesses.
#pragma once

#include "check/kernel/protocol.h"

namespace wavetank::check {

struct Culprit {
  const LaunchInfo& launch;
  report::TraceRef site;
  report::WorkItem workItem;
  uint64_t lanes;  // how many did the same
};

struct BadAccess {
  Operation operation;
  ir::Space space;
  uint64_t address;
  uint32_t bytes;
};

// For global memory.
void reportRefused(const Culprit& culprit, const BadAccess& access, const Heap::Found& found);
// For memory of another GPU than `device`, without peer access.
void reportForeign(const Culprit& culprit, const BadAccess& access, const Block& block, uint32_t device);
// For LDS and private memory.
void reportOutside(const Culprit& culprit, const BadAccess& access);

// Where a load first met unwritten bytes.
struct UnwrittenLoad {
  ir::Space space = ir::Space::Global;
  uint64_t address = 0;
  uint32_t bytes = 0;
  report::WorkItem workItem;
};

// The culprit is the use. `load` is null if nothing is known of it.
void reportUninitialized(const Culprit& culprit, Use use, report::TraceRef origin, const UnwrittenLoad* load);

}  // namespace wavetank::check
