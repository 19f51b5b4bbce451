// HIP's graphs and their nodes. One lock guards them all, and all captures: see `graphCall`.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "api/hip/abi.h"
#include "api/hip/call.h"
#include "api/hip/graph_task.h"
#include "api/hip/user_objects.h"

namespace wavetank::hip {

class Graph;

// A block that a captured hipFreeAsync freed. Every launch uses it again, so it lasts as long as they can.
using GraphBlocks = std::vector<std::shared_ptr<const runtime::AllocationRef>>;

struct Node {
  Node(Graph& owner, Task work);
  ~Node();
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  Graph& graph;
  const hipGraphNode_t handle;
  hipGraphNode_t original = nullptr;  // the node that it is a clone of
  Task task;
  bool enabled = true;
  std::unique_ptr<Graph> child;
  std::vector<Node*> dependencies;
  std::vector<Node*> dependents;
  std::vector<void*> arguments;  // what hipGraphKernelNodeGetParams hands out
};

class Graph {
 public:
  static constexpr int kMaxNesting = 64;

  explicit Graph(int depth = 0);
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  hipGraph_t handle() const { return handle_; }
  int depth() const { return depth_; }
  std::vector<Node*> nodes() const;  // oldest first
  GraphBlocks& blocks() { return blocks_; }
  UserObjects& userObjects() { return userObjects_; }
  bool hasMemoryNodes() const;

  // These fail the call for a node of another graph.
  Node& own(hipGraphNode_t handle) const;
  std::vector<Node*> own(const hipGraphNode_t* handles, size_t count) const;

  Node& add(Task task, std::span<Node* const> dependencies);
  Node& addChild(const Graph& child, std::span<Node* const> dependencies);
  void remove(Node& node);

  std::unique_ptr<Graph> clone(int depth = 0) const;

  // Each node after all that it depends on, and otherwise the oldest first. Fails the call for a cycle.
  std::vector<Node*> inLevelOrder() const;

 private:
  const hipGraph_t handle_;
  const int depth_;  // the graphs that it is nested in
  std::vector<std::unique_ptr<Node>> nodes_;
  GraphBlocks blocks_;
  UserObjects userObjects_;
};

// These say whether they changed anything.
bool addEdge(Node& from, Node& to);
bool removeEdge(Node& from, Node& to);

// A null or stale handle fails the call.
Graph& graphFor(hipGraph_t handle);
Node& nodeFor(hipGraphNode_t handle);
Node* findNode(hipGraphNode_t handle);  // or null

// Makes it the program's, which may then destroy it.
hipGraph_t handOver(std::unique_ptr<Graph> graph);
void destroyGraph(hipGraph_t handle);

// Gives the node new parameters. Fails the call if they are those of another kind of node.
void setTask(Node& node, Task task);

// The one lock.
class GraphLock {
 public:
  GraphLock();
  ~GraphLock();
  GraphLock(const GraphLock&) = delete;
  GraphLock& operator=(const GraphLock&) = delete;
};

// For what waits for the device or calls the program, which is done once the lock is released.
void afterGraphLock(std::function<void()> action);
void freeAfterGraphLock(runtime::AllocationRef block);

GraphBlocks::value_type keepForGraph(runtime::AllocationRef allocation);

template <class Body>
hipError_t graphCall(const Body& body, EntryPoint entry = __builtin_FUNCTION()) {
  return call(
      [&] {
        const GraphLock lock;
        return body();
      },
      entry);
}

}  // namespace wavetank::hip
