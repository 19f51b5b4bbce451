// Takes addresses apart, so that the monitor need not be given 64 bits for each lane.
#pragma once

#include <optional>

#include "ir/rewriter.h"

namespace wavetank::check {

struct Indexing {
  ir::Value base;   // a uniform B64
  ir::Value index;  // a B32, signed
  uint32_t scale;
};

// Nothing unless the address is a varying B64 of the form base + index * scale. Nodes have their `varying`.
std::optional<Indexing> findIndexing(ir::Rewriter& g, ir::Value address);

}  // namespace wavetank::check
