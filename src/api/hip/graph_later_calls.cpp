// Entry points: the nodes that came after HIP 5.2, and the driver-style and generic calls for all nodes.
#include "api/hip/graph_exec.h"
#include "api/hip/graph_nodes.h"
#include "api/hip/older.h"
#include "api/hip/properties.h"

namespace wavetank::hip {
namespace {

// For every type but a child graph.
Task taskFrom(hipGraphNodeParams& params) {
  switch (params.type) {
    case hipGraphNodeTypeKernel: return kernelTask(params.kernel);
    case hipGraphNodeTypeMemcpy: return copyTask(params.memcpy.copyParams);
    case hipGraphNodeTypeMemset: return fillTask(params.memset);
    case hipGraphNodeTypeHost: return hostTask(params.host);
    case hipGraphNodeTypeEmpty: return emptyTask();
    case hipGraphNodeTypeWaitEvent: return eventTask(params.type, params.eventWait.event);
    case hipGraphNodeTypeEventRecord: return eventTask(params.type, params.eventRecord.event);
    case hipGraphNodeTypeMemAlloc: return allocateTask(params.alloc);
    case hipGraphNodeTypeMemFree: return freeTask(params.free.dptr);
    case hipGraphNodeTypeExtSemaphoreSignal:
    case hipGraphNodeTypeExtSemaphoreWait: failUnsupported("external memory and semaphores");
    default: fail(hipErrorInvalidValue);
  }
}

// AMD's runtime cannot change a memory node either.
Task replacementFrom(hipGraphNodeParams& params) {
  expect(params.type != hipGraphNodeTypeMemAlloc && params.type != hipGraphNodeTypeMemFree,
         hipErrorNotSupported);
  return taskFrom(params);
}

void addFree(const Position& position, const void* pointer) {
  expect(position.count != 0 || !position.dependencies);
  add(position, freeTask(pointer));
}

KernelAttributes& attributesOf(hipGraphNode_t node) {
  return taskOf(node, hipGraphNodeTypeKernel).attributes;
}

hipAccessPolicyWindow sound(const hipAccessPolicyWindow& window) {
  const auto largest =
      static_cast<size_t>(propertiesOf(static_cast<int>(thisThread.device)).accessPolicyMaxWindowSize);
  expect(window.hitRatio >= 0 && window.hitRatio <= 1 && window.missProp != hipAccessPropertyPersisting &&
         window.num_bytes <= largest);
  return window;
}

}  // namespace

HIP_API hipError_t hipGraphAddNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                   size_t count, hipGraphNodeParams* params) {
  return graphCall([&] {
    if (required(params).type == hipGraphNodeTypeGraph)
      return addChild({node, graph, dependencies, count}, params->graph.graph);
    add({node, graph, dependencies, count}, taskFrom(*params));
  });
}

HIP_API hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams* params) {
  return graphCall([&] {
    if (required(params).type != hipGraphNodeTypeGraph) return set(node, replacementFrom(*params));
    std::unique_ptr<Graph>& child = nodeFor(node).child;
    child = graphFor(params->graph.graph).clone(required(child.get()).depth());
  });
}

HIP_API hipError_t hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                             hipGraphNodeParams* params) {
  return graphCall([&] {
    if (required(params).type == hipGraphNodeTypeGraph) return setChild(exec, node, params->graph.graph);
    set(exec, node, replacementFrom(*params));
  });
}

HIP_API hipError_t hipGraphAddMemAllocNode(hipGraphNode_t* node, hipGraph_t graph,
                                           const hipGraphNode_t* dependencies, size_t count,
                                           hipMemAllocNodeParams* params) {
  return graphCall([&] { add({node, graph, dependencies, count}, allocateTask(required(params))); });
}

HIP_API hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams* params) {
  return graphCall([&] { required(params) = taskOf(node, hipGraphNodeTypeMemAlloc).block->params; });
}

HIP_API hipError_t hipGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* dependencies, size_t count, void* pointer) {
  return graphCall([&] { addFree({node, graph, dependencies, count}, pointer); });
}

HIP_API hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph,
                                             const hipGraphNode_t* dependencies, size_t count,
                                             hipDeviceptr_t pointer) {
  return graphCall([&] { addFree({node, graph, dependencies, count}, pointer); });
}

HIP_API hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void* pointer) {
  return graphCall([&] {
    required(static_cast<uintptr_t*>(pointer)) =
        taskOf(node, hipGraphNodeTypeMemFree).block->allocation->base;
  });
}

HIP_API hipError_t hipGraphAddBatchMemOpNode(hipGraphNode_t* node, hipGraph_t graph,
                                             const hipGraphNode_t* dependencies, size_t count,
                                             const hipBatchMemOpNodeParams* params) {
  return graphCall([&] { add({node, graph, dependencies, count}, batchTask(required(params))); });
}

HIP_API hipError_t hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node, hipBatchMemOpNodeParams* params) {
  return graphCall([&] {
    Task& task = taskOf(node, hipGraphNodeTypeBatchMemOp);
    required(params) = task.batch;
    params->paramArray = task.operations.data();
  });
}

HIP_API hipError_t hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node, hipBatchMemOpNodeParams* params) {
  return graphCall([&] { set(node, batchTask(required(params))); });
}

HIP_API hipError_t hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                       const hipBatchMemOpNodeParams* params) {
  return graphCall([&] { set(exec, node, batchTask(required(params))); });
}

HIP_API hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph,
                                            const hipGraphNode_t* dependencies, size_t count,
                                            const HIP_MEMCPY3D* params, hipCtx_t context) {
  return graphCall([&] {
    expect(context != nullptr);
    add({node, graph, dependencies, count}, copyTask(required(params)));
  });
}

HIP_API hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D* params) {
  return graphCall([&] { required(params) = driverCopyParamsOf(nodeFor(node).task); });
}

HIP_API hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D* params) {
  return graphCall([&] { set(node, copyTask(required(params))); });
}

HIP_API hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                      const HIP_MEMCPY3D* params, hipCtx_t /*context*/) {
  return graphCall([&] { set(exec, node, copyTask(required(params))); });
}

HIP_API hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                            const hipGraphNode_t* dependencies, size_t count,
                                            const hipMemsetParams* params, hipCtx_t /*context*/) {
  return graphCall([&] { add({node, graph, dependencies, count}, fillTask(fromDriverCall(params))); });
}

HIP_API hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                      const hipMemsetParams* params, hipCtx_t /*context*/) {
  return graphCall([&] { set(exec, node, fillTask(fromDriverCall(params))); });
}

// The union has grown from ABI to ABI, so these touch only the member that is asked for.
HIP_API hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                                  const hipLaunchAttributeValue* value) {
  return graphCall([&] {
    switch (attribute) {
      case hipLaunchAttributeAccessPolicyWindow:
        attributesOf(node).window = sound(required(value).accessPolicyWindow);
        break;
      case hipLaunchAttributeCooperative: attributesOf(node).cooperative = required(value).cooperative; break;
      case hipLaunchAttributePriority: attributesOf(node).priority = required(value).priority; break;
      default: fail(hipErrorInvalidValue);
    }
  });
}

HIP_API hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                                  hipLaunchAttributeValue* value) {
  return graphCall([&] {
    switch (attribute) {
      case hipLaunchAttributeAccessPolicyWindow:
        required(value).accessPolicyWindow = attributesOf(node).window;
        break;
      case hipLaunchAttributeCooperative: required(value).cooperative = attributesOf(node).cooperative; break;
      case hipLaunchAttributePriority: required(value).priority = attributesOf(node).priority; break;
      default: fail(hipErrorInvalidValue);
    }
  });
}

HIP_API hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to) {
  return graphCall([&] { attributesOf(to) = attributesOf(from); });
}

}  // namespace wavetank::hip
