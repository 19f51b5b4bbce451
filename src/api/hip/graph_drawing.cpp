// Entry point: a graph in Graphviz's language.
#include <fmt/core.h>

#include <fstream>
#include <string>

#include "api/hip/graph.h"
#include "runtime/align.h"
#include "runtime/kernel.h"

namespace wavetank::hip {
namespace {

// A node's title, and the flag that asks for its parameters.
struct Look {
  const char* title;
  unsigned flag = 0;
};

Look lookOf(hipGraphNodeType type) {
  switch (type) {
    case hipGraphNodeTypeKernel: return {"KERNEL", hipGraphDebugDotFlagsKernelNodeParams};
    case hipGraphNodeTypeMemcpy: return {"MEMCPY", hipGraphDebugDotFlagsMemcpyNodeParams};
    case hipGraphNodeTypeMemset: return {"MEMSET", hipGraphDebugDotFlagsMemsetNodeParams};
    case hipGraphNodeTypeHost: return {"HOST", hipGraphDebugDotFlagsHostNodeParams};
    case hipGraphNodeTypeGraph: return {"GRAPH"};
    case hipGraphNodeTypeWaitEvent: return {"EVENT_WAIT", hipGraphDebugDotFlagsEventNodeParams};
    case hipGraphNodeTypeEventRecord: return {"EVENT_RECORD", hipGraphDebugDotFlagsEventNodeParams};
    case hipGraphNodeTypeMemAlloc: return {"MEM_ALLOC"};
    case hipGraphNodeTypeMemFree: return {"MEM_FREE"};
    case hipGraphNodeTypeBatchMemOp: return {"BATCH_MEM_OP"};
    default: return {"EMPTY"};
  }
}

std::string describe(const runtime::Extent& extent) {
  return fmt::format("{}x{}x{} bytes", extent.width, extent.height, extent.depth);
}

std::string parametersOf(Task& task) {
  const runtime::Action& action = task.command.action;
  if (task.type == hipGraphNodeTypeKernel) {
    std::vector<void*> arguments;
    const auto [block, extra, function, grid, pointers, shared] = kernelParamsOf(task, arguments);
    return fmt::format("<<<({},{},{}), ({},{},{}), {}>>>", grid.x, grid.y, grid.z, block.x, block.y, block.z,
                       shared);
  }
  if (const auto* copy = std::get_if<runtime::CopyCommand>(&action))
    return fmt::format("{} from {:#x} to {:#x}", describe(copy->extent), copy->from.start, copy->to.start);
  if (const auto* fill = std::get_if<runtime::FillCommand>(&action))
    return fmt::format("{} at {:#x} with {:#x}", describe(fill->extent), fill->to.start, fill->pattern);
  if (task.type == hipGraphNodeTypeHost) return fmt::format("data {}", hostParamsOf(task).userData);
  if (task.event) return fmt::format("event {:#x}", runtime::addressOf(task.eventHandle));
  if (task.block)
    return fmt::format("{} bytes at {:#x}", task.block->allocation->size, task.block->allocation->base);
  return {};
}

std::string labelOf(Node& node, unsigned flags) {
  const auto wants = [&](unsigned flag) { return (flags & (flag | hipGraphDebugDotFlagsVerbose)) != 0; };
  const Look look = lookOf(node.task.type);
  std::string label = look.title;
  if (const auto* launch = std::get_if<runtime::LaunchCommand>(&node.task.command.action)) {
    label += "\\n";
    // A code object may give a kernel any name.
    for (const char letter : launch->kernel->info().name)
      label += letter == '"' || letter == '\\' ? '_' : letter;
    if (wants(hipGraphDebugDotFlagsKernelNodeAttributes))
      label += fmt::format("\\ncooperative {}, priority {}", node.task.attributes.cooperative,
                           node.task.attributes.priority);
  }
  if (wants(look.flag)) label += "\\n" + parametersOf(node.task);
  if (wants(hipGraphDebugDotFlagsHandles))
    label += fmt::format("\\nhandle {:#x}", runtime::addressOf(node.handle));
  return label;
}

std::string idOf(const void* handle) { return fmt::format("{:x}", runtime::addressOf(handle)); }

void draw(std::ostream& out, const Graph& graph, unsigned flags) {
  out << "subgraph cluster_" << idOf(graph.handle()) << " {\n";
  for (Node* node : graph.nodes()) {
    out << "n" << idOf(node->handle) << " [shape=box label=\"" << labelOf(*node, flags) << "\"];\n";
    for (const Node* next : node->dependents)
      out << "n" << idOf(node->handle) << " -> n" << idOf(next->handle) << ";\n";
    if (node->child) draw(out, *node->child, flags);
  }
  out << "}\n";
}

}  // namespace

HIP_API hipError_t hipGraphDebugDotPrint(hipGraph_t handle, const char* path, unsigned flags) {
  return graphCall([&] {
    const Graph& graph = graphFor(handle);
    std::ofstream file(&required(path));
    file << "digraph dot {\n";
    draw(file, graph, flags);
    if (!(file << "}\n" << std::flush)) reject(hipErrorOperatingSystem, "the file cannot be written");
  });
}

}  // namespace wavetank::hip
