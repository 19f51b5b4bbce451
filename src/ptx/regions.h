// Finds the loops that each lane may run by itself, with the card's own divergence in place of masks.
#pragma once

#include <vector>

#include "ir/cfg.h"

namespace wavetank::ptx {

// No lane can see another in it, and all that it leaves behind is by lane.
struct Region {
  ir::Loop loop;
  ir::BlockId entry = ir::kNoBlock;  // the one block outside that leads in
  ir::BlockId exit = ir::kNoBlock;   // and the one that it leads to
};

// Only loops whose lanes may part: in others a thread's two lanes hide each other's latency.
std::vector<Region> findRegions(const ir::Function& function);

}  // namespace wavetank::ptx
