// The steps that loop over lanes, built for each vector extension.
#pragma once

#include "engine/host.h"
#include "engine/interp/step.h"

namespace wavetank::engine::interp {

// Arrays by width have the B32 form first.
struct LaneSteps {
  std::array<std::array<Handler, 2>, ir::kOpCount> laneWise;  // by operation and width; all operands vary
  std::array<Handler, 2> broadcast;
  std::array<Handler, 2> copy;
  Handler shuffle;
  Handler loadPrivateRow;  // (uniform address, mask, data); imm: an Access of 4 bytes
  Handler storePrivateRow;
};

const LaneSteps& laneSteps(VectorExtension extension);

}  // namespace wavetank::engine::interp
