// The code of a region: its loop, inside a loop over the chunks.
#pragma once

#include "compiler/nodes.h"

namespace wavetank::compiler {

// Leaves the outputs in the frame, and the builder after the region.
void emitRegion(Values& values, Nodes& nodes, const Region& region);

// Adds a chunk's lanes of `mask` to those that `word` has collected.
llvm::Value* collectBits(Values& values, llvm::Value* word, ir::Value mask, const Chunk& chunk);

}  // namespace wavetank::compiler
