// An executable graph: a copy of a graph, laid out as steps for a stream.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "api/hip/graph.h"
#include "api/hip/stream.h"

namespace wavetank::hip {

// One launch, which is made ready under the graphs' lock and then runs without it.
struct GraphLaunch {
  struct EventRecord {
    EventRef event;
    Event::Record record;
    uint32_t step = 0;
  };

  std::vector<Step> steps;
  std::vector<EventRecord> records;

  void run(Stream& stream);
};

class GraphExec {
 public:
  struct Mismatch {
    hipGraphExecUpdateResult result = hipGraphExecUpdateSuccess;
    hipGraphNode_t node = nullptr;
  };

  GraphExec(const Graph& graph, uint64_t flags);

  uint64_t flags() const { return flags_; }

  // Its copy of a node of the graph that it was made from. Fails the call if it has none.
  Node& twinOf(hipGraphNode_t original) const;

  // Takes the parameters of a graph of the same shape, or else changes nothing.
  Mismatch update(Graph& source);
  static Mismatch update(Graph& target, Graph& source);

  GraphLaunch prepareLaunch() const;

 private:
  struct Slot {
    Node* node = nullptr;
    std::vector<uint32_t> after;
  };

  std::vector<uint32_t> layOut(const Graph& graph, const std::vector<uint32_t>& before);

  const std::unique_ptr<Graph> graph_;
  const uint64_t flags_;
  std::unordered_map<hipGraphNode_t, Node*> twins_;
  std::vector<Slot> slots_;
};

hipGraphExec_t instantiate(const Graph& graph, uint64_t flags = 0);

// An executable graph's copy keeps its kind.
bool changesKind(const Task& before, const Task& after);

// A null or stale handle fails the call.
GraphExec& execFor(hipGraphExec_t handle);
void destroyExec(hipGraphExec_t handle);

}  // namespace wavetank::hip
