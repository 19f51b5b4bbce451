// Entry points: the nodes of graphs. Each type can be added, read, changed, and changed in an executable
// graph.
#include <utility>

#include "api/hip/graph.h"
#include "api/hip/graph_exec.h"

namespace wavetank::hip {
namespace {

// Where a new node goes.
struct Position {
  hipGraphNode_t* node;
  hipGraph_t graph;
  const hipGraphNode_t* dependencies;
  size_t count;
};

void add(const Position& position, Task task) {
  expect(position.node != nullptr);
  Graph& graph = graphFor(position.graph);
  *position.node = graph.add(std::move(task), graph.own(position.dependencies, position.count)).handle;
}

void set(hipGraphNode_t node, Task task) { setTask(nodeFor(node), std::move(task)); }

void set(hipGraphExec_t exec, hipGraphNode_t node, Task task) {
  setTask(execFor(exec).twinOf(node), std::move(task));
}

// A copy of nothing can be added, but a node cannot be changed to one.
size_t nonZero(size_t bytes) {
  expect(bytes != 0);
  return bytes;
}

hipEvent_t eventOf(hipGraphNode_t node, hipGraphNodeType type) {
  const Task& task = nodeFor(node).task;
  expect(task.type == type);
  return task.eventHandle;
}

}  // namespace

HIP_API hipError_t hipGraphAddEmptyNode(hipGraphNode_t* node, hipGraph_t graph,
                                        const hipGraphNode_t* dependencies, size_t count) {
  return graphCall([&] { add({node, graph, dependencies, count}, emptyTask()); });
}

HIP_API hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph,
                                         const hipGraphNode_t* dependencies, size_t count,
                                         const hipKernelNodeParams* params) {
  return graphCall([&] { add({node, graph, dependencies, count}, kernelTask(required(params))); });
}

HIP_API hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t handle, hipKernelNodeParams* params) {
  return graphCall([&] {
    Node& node = nodeFor(handle);
    required(params) = kernelParamsOf(node.task, node.arguments);
  });
}

HIP_API hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams* params) {
  return graphCall([&] { set(node, kernelTask(required(params))); });
}

HIP_API hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                   const hipKernelNodeParams* params) {
  return graphCall([&] { set(exec, node, kernelTask(required(params))); });
}

HIP_API hipError_t hipGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph,
                                         const hipGraphNode_t* dependencies, size_t count,
                                         const hipMemcpy3DParms* params) {
  return graphCall([&] { add({node, graph, dependencies, count}, copyTask(required(params))); });
}

HIP_API hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms* params) {
  return graphCall([&] { required(params) = copyParamsOf(nodeFor(node).task); });
}

HIP_API hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms* params) {
  return graphCall([&] { set(node, copyTask(required(params))); });
}

HIP_API hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                   hipMemcpy3DParms* params) {
  return graphCall([&] { set(exec, node, copyTask(required(params))); });
}

HIP_API hipError_t hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                         const hipGraphNode_t* dependencies, size_t count,
                                         const hipMemsetParams* params) {
  return graphCall([&] { add({node, graph, dependencies, count}, fillTask(required(params))); });
}

HIP_API hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams* params) {
  return graphCall([&] { required(params) = fillParamsOf(nodeFor(node).task); });
}

HIP_API hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams* params) {
  return graphCall([&] { set(node, fillTask(required(params))); });
}

HIP_API hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                   const hipMemsetParams* params) {
  return graphCall([&] { set(exec, node, fillTask(required(params))); });
}

HIP_API hipError_t hipGraphAddHostNode(hipGraphNode_t* node, hipGraph_t graph,
                                       const hipGraphNode_t* dependencies, size_t count,
                                       const hipHostNodeParams* params) {
  return graphCall([&] { add({node, graph, dependencies, count}, hostTask(required(params))); });
}

HIP_API hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams* params) {
  return graphCall([&] { required(params) = hostParamsOf(nodeFor(node).task); });
}

HIP_API hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams* params) {
  return graphCall([&] { set(node, hostTask(required(params))); });
}

HIP_API hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                 const hipHostNodeParams* params) {
  return graphCall([&] { set(exec, node, hostTask(required(params))); });
}

HIP_API hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph,
                                           const hipGraphNode_t* dependencies, size_t count, void* to,
                                           const void* from, size_t bytes, hipMemcpyKind kind) {
  return graphCall([&] { add({node, graph, dependencies, count}, copyTask(to, from, bytes, kind)); });
}

HIP_API hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void* to, const void* from,
                                                 size_t bytes, hipMemcpyKind kind) {
  return graphCall([&] { set(node, copyTask(to, from, nonZero(bytes), kind)); });
}

HIP_API hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec, hipGraphNode_t node, void* to,
                                                     const void* from, size_t bytes, hipMemcpyKind kind) {
  return graphCall([&] { set(exec, node, copyTask(to, from, nonZero(bytes), kind)); });
}

HIP_API hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                                   const hipGraphNode_t* dependencies, size_t count, void* to,
                                                   const void* symbol, size_t bytes, size_t offset,
                                                   hipMemcpyKind kind) {
  return graphCall(
      [&] { add({node, graph, dependencies, count}, copyFromSymbolTask(to, symbol, bytes, offset, kind)); });
}

HIP_API hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void* to, const void* symbol,
                                                         size_t bytes, size_t offset, hipMemcpyKind kind) {
  return graphCall([&] { set(node, copyFromSymbolTask(to, symbol, nonZero(bytes), offset, kind)); });
}

HIP_API hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                             void* to, const void* symbol, size_t bytes,
                                                             size_t offset, hipMemcpyKind kind) {
  return graphCall([&] { set(exec, node, copyFromSymbolTask(to, symbol, nonZero(bytes), offset, kind)); });
}

HIP_API hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                                 const hipGraphNode_t* dependencies, size_t count,
                                                 const void* symbol, const void* from, size_t bytes,
                                                 size_t offset, hipMemcpyKind kind) {
  return graphCall(
      [&] { add({node, graph, dependencies, count}, copyToSymbolTask(symbol, from, bytes, offset, kind)); });
}

HIP_API hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void* symbol,
                                                       const void* from, size_t bytes, size_t offset,
                                                       hipMemcpyKind kind) {
  return graphCall([&] { set(node, copyToSymbolTask(symbol, from, nonZero(bytes), offset, kind)); });
}

HIP_API hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                           const void* symbol, const void* from, size_t bytes,
                                                           size_t offset, hipMemcpyKind kind) {
  return graphCall([&] { set(exec, node, copyToSymbolTask(symbol, from, nonZero(bytes), offset, kind)); });
}

HIP_API hipError_t hipGraphAddEventRecordNode(hipGraphNode_t* node, hipGraph_t graph,
                                              const hipGraphNode_t* dependencies, size_t count,
                                              hipEvent_t event) {
  return graphCall(
      [&] { add({node, graph, dependencies, count}, eventTask(hipGraphNodeTypeEventRecord, event)); });
}

HIP_API hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return graphCall([&] { required(event) = eventOf(node, hipGraphNodeTypeEventRecord); });
}

HIP_API hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return graphCall([&] { set(node, eventTask(hipGraphNodeTypeEventRecord, event)); });
}

HIP_API hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
                                                       hipEvent_t event) {
  return graphCall([&] { set(exec, node, eventTask(hipGraphNodeTypeEventRecord, event)); });
}

HIP_API hipError_t hipGraphAddEventWaitNode(hipGraphNode_t* node, hipGraph_t graph,
                                            const hipGraphNode_t* dependencies, size_t count,
                                            hipEvent_t event) {
  return graphCall(
      [&] { add({node, graph, dependencies, count}, eventTask(hipGraphNodeTypeWaitEvent, event)); });
}

HIP_API hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return graphCall([&] { required(event) = eventOf(node, hipGraphNodeTypeWaitEvent); });
}

HIP_API hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return graphCall([&] { set(node, eventTask(hipGraphNodeTypeWaitEvent, event)); });
}

HIP_API hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
                                                     hipEvent_t event) {
  return graphCall([&] { set(exec, node, eventTask(hipGraphNodeTypeWaitEvent, event)); });
}

HIP_API hipError_t hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t handle,
                                             const hipGraphNode_t* dependencies, size_t count,
                                             hipGraph_t child) {
  return graphCall([&] {
    expect(node != nullptr);
    Graph& graph = graphFor(handle);
    *node = graph.addChild(graphFor(child), graph.own(dependencies, count)).handle;
  });
}

HIP_API hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t* child) {
  return graphCall([&] { required(child) = required(nodeFor(node).child.get()).handle(); });
}

HIP_API hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                       hipGraph_t child) {
  return graphCall([&] {
    Graph& target = required(execFor(exec).twinOf(node).child.get());
    if (GraphExec::update(target, graphFor(child)).result != hipGraphExecUpdateSuccess)
      reject(hipErrorGraphExecUpdateFailure, "the new child graph has another shape, or other types of node");
  });
}

}  // namespace wavetank::hip
