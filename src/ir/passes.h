// The optimiser's passes, each in a file of its own. `optimize` gives their order.
#pragma once

#include <vector>

#include "ir/ir.h"
#include "ir/rewriter.h"

namespace wavetank::ir {

// regroup.cpp: a rule that recovers 64-bit values, masks and spilled scalars from 32-bit registers.
Rewriter::Rule regrouping(Rewriter& rewriter);
// regroup.cpp: gives a store the 64-bit values that it had in halves.
void joinStoredHalves(Rewriter& rewriter);
// regroup.cpp: makes flat accesses local or private ones, where their aperture is a constant.
void resolveApertures(Rewriter& rewriter);

// merges.cpp: replaces masks with simpler equals, such as the restored mask after an `if` with the one
// before it.
void simplifyMasks(Rewriter& rewriter);
// merges.cpp: replaces each Active with its value, less the merges that cannot matter in its lanes.
void skipMerges(Rewriter& rewriter);

// demand.cpp: simplifies each value for the lanes in which anything depends on it.
void dropUnseenWork(Rewriter& rewriter);

// twins.cpp: replaces a loop's phi with another that always holds the same. Returns whether it did.
bool joinTwinPhis(Rewriter& rewriter);

// uniformity.cpp: sets Node::varying on the live nodes.
void markVarying(Function& function);
// uniformity.cpp: does once for the wave what is the same in every lane.
void exploitUniformity(Rewriter& rewriter, bool keepsLoadMasks);

// place.cpp: puts every pure node in a block, and drops the dead ones.
void placeNodes(Function& function);

// waits.cpp: adds a Yield to each loop that may be waiting. The nodes must be placed.
void yieldInWaitingLoops(Function& function);

}  // namespace wavetank::ir
