// The memory of graphs' allocation nodes. A block is made with its node and keeps its address, so that other
// nodes can name it. Launches only change whether the program may free it, and the accounts.
#pragma once

#include <memory>

#include "api/hip/abi.h"
#include "runtime/memory.h"

namespace wavetank::hip {

// Held by nodes, and used under the graphs' lock. Without a holder, the block lasts only if it is allocated.
struct GraphBlock {
  ~GraphBlock();

  runtime::AllocationRef allocation;
  hipMemAllocNodeParams params{};
  bool hasFreeNode = false;
};

// These fail the call if their arguments are wrong.
std::shared_ptr<GraphBlock> makeGraphBlock(const hipMemAllocNodeParams& params);
std::shared_ptr<GraphBlock> graphBlockToFree(const void* pointer);

// For a launch of its nodes.
void setAllocated(const GraphBlock& block, bool isAllocated);

// The rest need no lock.
bool isGraphMemory(const runtime::Allocation& allocation);
// For a free by the program. True if a graph still needs the block, which then stays.
bool returnToGraph(const runtime::Allocation& allocation);
void leaveGraphMemory(const runtime::Allocation& allocation);

}  // namespace wavetank::hip
