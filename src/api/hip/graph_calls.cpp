// Entry points: the shape of graphs, and running them.
#include <algorithm>
#include <bit>
#include <vector>

#include "api/hip/capture.h"
#include "api/hip/graph.h"
#include "api/hip/graph_exec.h"

namespace wavetank::hip {
namespace {

// Without an array only the count is wanted. Entries to spare become null.
void list(const std::vector<Node*>& nodes, hipGraphNode_t* handles, size_t* count) {
  const size_t room = required(count);
  *count = handles ? std::min(room, nodes.size()) : nodes.size();
  if (!handles) return;
  for (size_t i = 0; i < room; ++i) handles[i] = i < nodes.size() ? nodes[i]->handle : nullptr;
}

void launch(hipGraphExec_t exec, hipStream_t handle) {
  const StreamRef stream = streamFor(handle);
  expectNotCapturing(*stream);
  GraphLaunch ready = [&] {
    const GraphLock lock;
    return execFor(exec).prepareLaunch();
  }();
  ready.run(*stream);
}

// Neither changes anything: an allocation node always gives the same block, and priorities are not kept to.
uint64_t launchFlags() {
  return hipGraphInstantiateFlagAutoFreeOnLaunch | (since(6) ? hipGraphInstantiateFlagUseNodePriority : 0);
}

Node& switchableTwin(hipGraphExec_t exec, hipGraphNode_t original) {
  if (since(6)) nodeFor(original);
  Node& node = execFor(exec).twinOf(original);
  expect(node.task.type <= hipGraphNodeTypeMemset);
  return node;
}

}  // namespace

HIP_API hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  return graphCall([&] {
    expect(graph && flags == 0);
    *graph = handOver(std::make_unique<Graph>());
  });
}

HIP_API hipError_t hipGraphDestroy(hipGraph_t graph) {
  return graphCall([&] { destroyGraph(graph); }, givingUp());
}

HIP_API hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t graph) {
  return graphCall([&] {
    expect(clone != nullptr);
    if (graphFor(graph).hasMemoryNodes()) fail(hipErrorNotSupported);  // by AMD's runtime either
    *clone = handOver(graphFor(graph).clone());
  });
}

HIP_API hipError_t hipGraphNodeFindInClone(hipGraphNode_t* twin, hipGraphNode_t original, hipGraph_t clone) {
  return graphCall([&] {
    const std::vector<Node*> nodes = graphFor(clone).nodes();
    const auto found = std::ranges::find(nodes, original, &Node::original);
    expect(twin && original && found != nodes.end());
    *twin = (*found)->handle;
  });
}

HIP_API hipError_t hipGraphDestroyNode(hipGraphNode_t handle) {
  return graphCall(
      [&] {
        Node& node = nodeFor(handle);
        if (node.task.block) fail(hipErrorNotSupported);  // by AMD's runtime either
        node.graph.remove(node);
      },
      givingUp());
}

HIP_API hipError_t hipGraphAddDependencies(hipGraph_t handle, const hipGraphNode_t* from,
                                           const hipGraphNode_t* to, size_t count) {
  return graphCall([&] {
    const Graph& graph = graphFor(handle);
    const std::vector<Node*> sources = graph.own(from, count);
    const std::vector<Node*> targets = graph.own(to, count);
    for (size_t i = 0; i < count; ++i)
      if (sources[i] == targets[i]) reject(hipErrorInvalidValue, "a node would depend on itself");
    for (size_t i = 0; i < count; ++i)
      if (!addEdge(*sources[i], *targets[i])) reject(hipErrorInvalidValue, "the graph has that edge already");
  });
}

HIP_API hipError_t hipGraphRemoveDependencies(hipGraph_t handle, const hipGraphNode_t* from,
                                              const hipGraphNode_t* to, size_t count) {
  return graphCall([&] {
    const Graph& graph = graphFor(handle);
    expect((from && to) || (count == 0 && since(6)));
    for (size_t i = 0; i < count; ++i)
      if (!removeEdge(graph.own(from[i]), graph.own(to[i])))
        reject(hipErrorInvalidValue, "the graph has no such edge");
  });
}

HIP_API hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return graphCall([&] { list(graphFor(graph).nodes(), nodes, count); });
}

HIP_API hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return graphCall([&] {
    std::vector<Node*> roots = graphFor(graph).nodes();
    std::erase_if(roots, [](const Node* node) { return !node->dependencies.empty(); });
    list(roots, nodes, count);
  });
}

HIP_API hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to,
                                    size_t* count) {
  return graphCall([&] {
    expect(!from == !to);
    std::vector<Node*> sources;
    std::vector<Node*> targets;
    for (Node* node : graphFor(graph).nodes()) {
      sources.insert(sources.end(), node->dependents.size(), node);
      targets.insert(targets.end(), node->dependents.begin(), node->dependents.end());
    }
    size_t room = required(count);
    list(sources, from, &room);
    list(targets, to, count);
  });
}

HIP_API hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count) {
  return graphCall([&] { list(nodeFor(node).dependencies, nodes, count); });
}

HIP_API hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count) {
  return graphCall([&] { list(nodeFor(node).dependents, nodes, count); });
}

HIP_API hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) {
  return graphCall([&] { required(type) = typeForProgram(nodeFor(node).task); });
}

HIP_API hipError_t hipGraphInstantiate(hipGraphExec_t* exec, hipGraph_t graph, hipGraphNode_t* /*errorNode*/,
                                       char* /*log*/, size_t /*logBytes*/) {
  return graphCall([&] {
    expect(exec != nullptr);
    *exec = instantiate(graphFor(graph));
  });
}

HIP_API hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* exec, hipGraph_t graph,
                                                unsigned long long flags) {
  return graphCall([&] {
    expect(exec && (flags & ~launchFlags()) == 0);
    *exec = instantiate(graphFor(graph), flags);
  });
}

HIP_API hipError_t hipGraphInstantiateWithParams(hipGraphExec_t* exec, hipGraph_t graph,
                                                 hipGraphInstantiateParams* params) {
  return graphCall([&] {
    expect(exec && params);
    params->result_out = hipGraphInstantiateError;
    params->errNode_out = nullptr;
    expect((params->flags &
            ~(launchFlags() | hipGraphInstantiateFlagUpload | hipGraphInstantiateFlagDeviceLaunch)) == 0);
    expect(since(7) || std::popcount(params->flags) <= 1);
    if ((params->flags & hipGraphInstantiateFlagUpload) != 0) streamFor(params->uploadStream);
    *exec = instantiate(graphFor(graph), params->flags);
    params->result_out = hipGraphInstantiateSuccess;
  });
}

HIP_API hipError_t hipGraphExecGetFlags(hipGraphExec_t exec, unsigned long long* flags) {
  return graphCall([&] { required(flags) = execFor(exec).flags(); });
}

HIP_API hipError_t hipGraphExecDestroy(hipGraphExec_t exec) {
  return graphCall([&] { destroyExec(exec); }, givingUp());
}

// A program may try an update and instantiate afresh if it fails, so that is no finding.
HIP_API hipError_t hipGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph, hipGraphNode_t* errorNode,
                                      hipGraphExecUpdateResult* result) {
  return graphCall([&] {
    expect(errorNode && result);
    const GraphExec::Mismatch mismatch = execFor(exec).update(graphFor(graph));
    *errorNode = mismatch.node;
    *result = mismatch.result;
    if (mismatch.result != hipGraphExecUpdateSuccess) failSilently(hipErrorGraphExecUpdateFailure);
  });
}

HIP_API hipError_t hipGraphNodeSetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned enabled) {
  return graphCall([&] { switchableTwin(exec, node).enabled = enabled != 0; });
}

HIP_API hipError_t hipGraphNodeGetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned* enabled) {
  return graphCall([&] { required(enabled) = switchableTwin(exec, node).enabled ? 1 : 0; });
}

// An executable graph is ready as it is.
HIP_API hipError_t hipGraphUpload(hipGraphExec_t exec, hipStream_t stream) {
  return graphCall([&] {
    execFor(exec);
    streamFor(stream);
  });
}

HIP_API hipError_t hipGraphLaunch(hipGraphExec_t exec, hipStream_t stream) {
  return call([&] { launch(exec, stream); });
}

HIP_API hipError_t hipGraphLaunch_spt(hipGraphExec_t exec, hipStream_t stream) {
  return call([&] { launch(exec, perThread(stream)); });
}

}  // namespace wavetank::hip
