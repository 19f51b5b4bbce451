// Entry points: the nodes of graphs. Each type can be added, read, changed, and changed in an executable
// graph.
#include <set>
#include <utility>

#include "api/hip/graph_exec.h"
#include "api/hip/graph_nodes.h"

namespace wavetank::hip {
namespace {

std::vector<Node*> dependenciesAt(const Position& position) {
  expect(position.node != nullptr);
  std::vector<Node*> nodes = graphFor(position.graph).own(position.dependencies, position.count);
  if (since(6) && std::set(nodes.begin(), nodes.end()).size() != nodes.size())
    reject(hipErrorInvalidValue, "a dependency is listed twice");
  return nodes;
}

// A node cannot be changed to a copy of nothing, or of a place to itself.
size_t soundSize(const void* to, const void* from, size_t bytes) {
  expect(bytes != 0 && (to != from || !to));
  return bytes;
}

// HIP 5 lets a copy of nothing be added.
size_t sizeToAdd(size_t bytes) {
  expect(bytes != 0 || !since(6));
  return bytes;
}

}  // namespace

void add(const Position& position, Task task) {
  const std::vector<Node*> dependencies = dependenciesAt(position);
  *position.node = graphFor(position.graph).add(std::move(task), dependencies).handle;
}

void addChild(const Position& position, hipGraph_t child) {
  const std::vector<Node*> dependencies = dependenciesAt(position);
  *position.node = graphFor(position.graph).addChild(graphFor(child), dependencies).handle;
}

void set(hipGraphNode_t node, Task task) { setTask(nodeFor(node), std::move(task)); }

void set(hipGraphExec_t exec, hipGraphNode_t node, Task task) {
  Node& twin = execFor(exec).twinOf(node);
  if (changesKind(twin.task, task))
    reject(hipErrorInvalidValue, "the copy is of another kind than the node's");
  setTask(twin, std::move(task));
}

void setChild(hipGraphExec_t exec, hipGraphNode_t node, hipGraph_t child) {
  Graph& target = required(execFor(exec).twinOf(node).child.get());
  if (GraphExec::update(target, graphFor(child)).result != hipGraphExecUpdateSuccess)
    reject(since(6) ? hipErrorUnknown : hipErrorGraphExecUpdateFailure,
           "the new child graph has another shape, or other types of node");
}

Task& taskOf(hipGraphNode_t node, hipGraphNodeType type) {
  Task& task = nodeFor(node).task;
  if (task.type != type) reject(hipErrorInvalidValue, "the node is of another type");
  return task;
}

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
  return graphCall(
      [&] { add({node, graph, dependencies, count}, copyTask(to, from, sizeToAdd(bytes), kind)); });
}

HIP_API hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void* to, const void* from,
                                                 size_t bytes, hipMemcpyKind kind) {
  return graphCall([&] { set(node, copyTask(to, from, soundSize(to, from, bytes), kind)); });
}

HIP_API hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec, hipGraphNode_t node, void* to,
                                                     const void* from, size_t bytes, hipMemcpyKind kind) {
  return graphCall([&] { set(exec, node, copyTask(to, from, soundSize(to, from, bytes), kind)); });
}

HIP_API hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                                   const hipGraphNode_t* dependencies, size_t count, void* to,
                                                   const void* symbol, size_t bytes, size_t offset,
                                                   hipMemcpyKind kind) {
  return graphCall([&] {
    add({node, graph, dependencies, count}, copyFromSymbolTask(to, symbol, sizeToAdd(bytes), offset, kind));
  });
}

HIP_API hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void* to, const void* symbol,
                                                         size_t bytes, size_t offset, hipMemcpyKind kind) {
  return graphCall(
      [&] { set(node, copyFromSymbolTask(to, symbol, soundSize(to, symbol, bytes), offset, kind)); });
}

HIP_API hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                             void* to, const void* symbol, size_t bytes,
                                                             size_t offset, hipMemcpyKind kind) {
  return graphCall(
      [&] { set(exec, node, copyFromSymbolTask(to, symbol, soundSize(to, symbol, bytes), offset, kind)); });
}

HIP_API hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                                 const hipGraphNode_t* dependencies, size_t count,
                                                 const void* symbol, const void* from, size_t bytes,
                                                 size_t offset, hipMemcpyKind kind) {
  return graphCall([&] {
    add({node, graph, dependencies, count}, copyToSymbolTask(symbol, from, sizeToAdd(bytes), offset, kind));
  });
}

HIP_API hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void* symbol,
                                                       const void* from, size_t bytes, size_t offset,
                                                       hipMemcpyKind kind) {
  return graphCall(
      [&] { set(node, copyToSymbolTask(symbol, from, soundSize(symbol, from, bytes), offset, kind)); });
}

HIP_API hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t exec, hipGraphNode_t node,
                                                           const void* symbol, const void* from, size_t bytes,
                                                           size_t offset, hipMemcpyKind kind) {
  return graphCall(
      [&] { set(exec, node, copyToSymbolTask(symbol, from, soundSize(symbol, from, bytes), offset, kind)); });
}

HIP_API hipError_t hipGraphAddEventRecordNode(hipGraphNode_t* node, hipGraph_t graph,
                                              const hipGraphNode_t* dependencies, size_t count,
                                              hipEvent_t event) {
  return graphCall(
      [&] { add({node, graph, dependencies, count}, eventTask(hipGraphNodeTypeEventRecord, event)); });
}

HIP_API hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return graphCall([&] { required(event) = taskOf(node, hipGraphNodeTypeEventRecord).eventHandle; });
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
  return graphCall([&] { required(event) = taskOf(node, hipGraphNodeTypeWaitEvent).eventHandle; });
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
  return graphCall([&] { addChild({node, handle, dependencies, count}, child); });
}

HIP_API hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t* child) {
  return graphCall([&] { required(child) = required(nodeFor(node).child.get()).handle(); });
}

HIP_API hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                       hipGraph_t child) {
  return graphCall([&] { setChild(exec, node, child); });
}

}  // namespace wavetank::hip
