// Finds where the card must be told of an order that AMD's hardware keeps by itself.
//
// - The lanes of a wave finish one access before any starts the next; threads of a warp need a barrier.
// - A wave releases by waiting for its stores, with no other mark; the card needs a fence.
#pragma once

#include <vector>

#include "ptx/kernel.h"

namespace wavetank::ptx {

struct Prelude {
  bool syncsWarp = false;
  bool fences = false;
};

// What must come before each node.
std::vector<Prelude> findPreludes(const ir::Function& function, const Traits& traits, bool isEntry);

}  // namespace wavetank::ptx
