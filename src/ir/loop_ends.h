// Where a loop is entered and left, for engines that run it apart from the rest of its function.
#pragma once

#include "ir/cfg.h"

namespace wavetank::ir {

// Sets the blocks outside that lead in and that it leads to. Returns whether there is one way in and one way
// out.
inline bool findOnlyEnds(const Function& function, const Loop& loop, BlockId& entry, BlockId& exit) {
  int ways = 0;
  exit = kNoBlock;
  for (const BlockId block : loop.blocks) {
    for (const BlockId other : function[block].predecessors) {
      if (!loop.contains(other)) entry = other, ways++;
    }
    for (const BlockId other : function[block].successors) {
      if (!loop.contains(other)) exit = other, ways++;
    }
  }
  return ways == 2 && exit != kNoBlock;
}

}  // namespace wavetank::ir
