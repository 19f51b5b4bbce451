#include "api/hip/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "api/hip/allocation.h"
#include "api/hip/context.h"
#include "api/hip/handles.h"

namespace wavetank::hip {
namespace {

struct Graphs {
  std::mutex mutex;
  std::unordered_map<hipGraph_t, Graph*> graphs;
  std::unordered_map<hipGraphNode_t, Node*> nodes;
  std::unordered_map<hipGraph_t, std::unique_ptr<Graph>> programs;  // not children, nor still being captured
  std::vector<std::function<void()>> afterLock;
};

}  // namespace

Node::Node(Graph& owner, Task work)
    : graph(owner), handle(newHandle<hipGraphNode_t>()), task(std::move(work)) {
  global<Graphs>().nodes.emplace(handle, this);
}

Node::~Node() { global<Graphs>().nodes.erase(handle); }

Graph::Graph(int depth) : handle_(newHandle<hipGraph_t>()), depth_(depth) {
  if (depth > kMaxNesting)
    fail(hipErrorInvalidValue, fmt::format("child graphs are nested more than {} deep", kMaxNesting));
  global<Graphs>().graphs.emplace(handle_, this);
}

Graph::~Graph() { global<Graphs>().graphs.erase(handle_); }

std::vector<Node*> Graph::nodes() const {
  std::vector<Node*> nodes;
  nodes.reserve(nodes_.size());
  for (const auto& node : nodes_) nodes.push_back(node.get());
  return nodes;
}

bool Graph::hasMemoryNodes() const {
  return std::ranges::any_of(nodes_, [](const auto& node) { return node->task.block != nullptr; });
}

Node& Graph::own(hipGraphNode_t handle) const {
  Node& node = nodeFor(handle);
  if (&node.graph != this) reject(hipErrorInvalidValue, "a node belongs to another graph");
  return node;
}

std::vector<Node*> Graph::own(const hipGraphNode_t* handles, size_t count) const {
  expect(count == 0 || handles);
  std::vector<Node*> nodes;
  for (const hipGraphNode_t handle : std::span(handles, count)) nodes.push_back(&own(handle));
  return nodes;
}

Node& Graph::add(Task task, std::span<Node* const> dependencies) {
  Node& node = *nodes_.emplace_back(std::make_unique<Node>(*this, std::move(task)));
  if (node.task.type == hipGraphNodeTypeMemFree) node.task.block->hasFreeNode = true;
  for (Node* dependency : dependencies) addEdge(*dependency, node);
  return node;
}

Node& Graph::addChild(const Graph& child, std::span<Node* const> dependencies) {
  std::unique_ptr<Graph> copy = child.clone(depth_ + 1);
  Node& node = add(emptyTask(hipGraphNodeTypeGraph), dependencies);
  node.child = std::move(copy);
  return node;
}

void Graph::remove(Node& node) {
  for (Node* dependency : node.dependencies) std::erase(dependency->dependents, &node);
  for (Node* dependent : node.dependents) std::erase(dependent->dependencies, &node);
  std::erase_if(nodes_, [&](const auto& other) { return other.get() == &node; });
}

std::unique_ptr<Graph> Graph::clone(int depth) const {
  auto copy = std::make_unique<Graph>(depth);
  copy->blocks_ = blocks_;
  copy->userObjects_ = userObjects_;
  std::unordered_map<const Node*, Node*> twins;
  for (const auto& node : nodes_) {
    Node& twin = copy->add(node->task, {});
    twin.original = node->handle;
    if (node->child) twin.child = node->child->clone(depth + 1);
    twins.emplace(node.get(), &twin);
  }
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): each fills only its own lists
  for (const auto& [node, twin] : twins) {
    for (const Node* dependency : node->dependencies) twin->dependencies.push_back(twins.at(dependency));
    for (const Node* dependent : node->dependents) twin->dependents.push_back(twins.at(dependent));
  }
  return copy;
}

std::vector<Node*> Graph::inLevelOrder() const {
  std::vector<Node*> order;
  std::unordered_map<const Node*, size_t> waitingFor;
  for (const auto& node : nodes_) {
    waitingFor.emplace(node.get(), node->dependencies.size());
    if (node->dependencies.empty()) order.push_back(node.get());
  }
  for (size_t level = 0; level < order.size();) {
    const size_t end = order.size();
    for (; level < end; ++level)
      for (Node* dependent : order[level]->dependents)
        if (--waitingFor.at(dependent) == 0) order.push_back(dependent);
    std::ranges::sort(std::span(order).subspan(end), {}, &Node::handle);
  }
  if (order.size() != nodes_.size()) fail(hipErrorInvalidValue, "the graph's dependencies form a cycle");
  return order;
}

bool addEdge(Node& from, Node& to) {
  // One side of a wide fork or join has few edges, so search that one.
  const bool exists = from.dependents.size() < to.dependencies.size()
                          ? std::ranges::count(from.dependents, &to) != 0
                          : std::ranges::count(to.dependencies, &from) != 0;
  if (exists) return false;
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
  return true;
}

bool removeEdge(Node& from, Node& to) {
  std::erase(from.dependents, &to);
  return std::erase(to.dependencies, &from) != 0;
}

Graph& graphFor(hipGraph_t handle) {
  const auto& graphs = global<Graphs>().graphs;
  const auto found = graphs.find(handle);
  if (found == graphs.end()) reject(hipErrorInvalidValue, "the graph is null or has been destroyed");
  return *found->second;
}

Node* findNode(hipGraphNode_t handle) {
  const auto& nodes = global<Graphs>().nodes;
  const auto found = nodes.find(handle);
  return found == nodes.end() ? nullptr : found->second;
}

Node& nodeFor(hipGraphNode_t handle) {
  Node* node = findNode(handle);
  if (!node) reject(hipErrorInvalidValue, "a node is null or has been destroyed");
  return *node;
}

hipGraph_t handOver(std::unique_ptr<Graph> graph) {
  const hipGraph_t handle = graph->handle();
  global<Graphs>().programs.emplace(handle, std::move(graph));
  return handle;
}

void destroyGraph(hipGraph_t handle) {
  expect(handle != nullptr);
  if (global<Graphs>().programs.erase(handle) == 0)
    reject(hipErrorIllegalState, "the graph has been destroyed, or belongs to a node or a capture");
}

void setTask(Node& node, Task task) {
  if (task.type != node.task.type) reject(hipErrorInvalidValue, "the node is of another type");
  task.form = node.task.form;
  task.attributes = node.task.attributes;
  node.task = std::move(task);
}

GraphLock::GraphLock() { global<Graphs>().mutex.lock(); }

GraphLock::~GraphLock() {
  const auto actions = std::exchange(global<Graphs>().afterLock, {});
  global<Graphs>().mutex.unlock();
  for (const std::function<void()>& action : actions) action();
}

void afterGraphLock(std::function<void()> action) { global<Graphs>().afterLock.push_back(std::move(action)); }

void freeAfterGraphLock(runtime::AllocationRef block) {
  afterGraphLock([block = std::move(block)] {
    runtime::hostWaits(runtime::Runtime::get().device(block->device), runtime::HostWait::Promised,
                       thisThread.call);
    retire(*block);
  });
}

GraphBlocks::value_type keepForGraph(runtime::AllocationRef allocation) {
  return {new runtime::AllocationRef(std::move(allocation)), [](runtime::AllocationRef* block) {
            const std::unique_ptr<runtime::AllocationRef> owned(block);
            freeAfterGraphLock(std::move(*owned));
          }};
}

}  // namespace wavetank::hip
