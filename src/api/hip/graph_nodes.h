// Adding nodes and changing them, for entry points that hold the graphs' lock.
#pragma once

#include "api/hip/graph.h"

namespace wavetank::hip {

// Where a new node goes.
struct Position {
  hipGraphNode_t* node;
  hipGraph_t graph;
  const hipGraphNode_t* dependencies;
  size_t count;
};

void add(const Position& position, Task task);
void addChild(const Position& position, hipGraph_t child);

void set(hipGraphNode_t node, Task task);
void set(hipGraphExec_t exec, hipGraphNode_t node, Task task);
void setChild(hipGraphExec_t exec, hipGraphNode_t node, hipGraph_t child);

// Fails the call if the node is of another type.
Task& taskOf(hipGraphNode_t node, hipGraphNodeType type);

}  // namespace wavetank::hip
