#include "api/hip/graph_exec.h"

#include <algorithm>
#include <utility>

#include "api/hip/handles.h"
#include "api/hip/stream_values.h"

namespace wavetank::hip {
namespace {

struct Execs : HandleTable<hipGraphExec_t, GraphExec> {
  Execs() : HandleTable(hipErrorInvalidValue) {}

  // Such a graph may have only one at a time, since they would share its blocks.
  std::unordered_map<hipGraph_t, std::weak_ptr<GraphExec>> ofGraphsWithMemory;
};

struct Pairing {
  std::unordered_map<Node*, Node*> sourceOf;
  std::vector<std::pair<Graph*, Graph*>> graphs;  // target and source
};

bool haveSameDependencies(const Node& target, const Node& source, const Pairing& pairing) {
  std::vector<Node*> expected;
  expected.reserve(target.dependencies.size());
  for (Node* dependency : target.dependencies) expected.push_back(pairing.sourceOf.at(dependency));
  std::vector<Node*> found = source.dependencies;
  std::ranges::sort(expected);
  std::ranges::sort(found);
  return expected == found;
}

GraphExec::Mismatch pairUp(Graph& target, Graph& source, Pairing& pairing) {
  const std::vector<Node*> targets = target.inLevelOrder();
  const std::vector<Node*> sources = source.inLevelOrder();
  if (targets.size() != sources.size()) return {hipGraphExecUpdateErrorTopologyChanged};
  pairing.graphs.emplace_back(&target, &source);
  for (size_t i = 0; i < targets.size(); ++i) {
    Node& to = *targets[i];
    Node& from = *sources[i];
    if (!haveSameDependencies(to, from, pairing))
      return {hipGraphExecUpdateErrorTopologyChanged, from.handle};
    if (typeForProgram(to.task) != typeForProgram(from.task))
      return {hipGraphExecUpdateErrorNodeTypeChanged, from.handle};
    if (since(6) && changesKind(to.task, from.task))
      return {hipGraphExecUpdateErrorParametersChanged, from.handle};
    pairing.sourceOf.emplace(&to, &from);
    if (!to.child) continue;
    const GraphExec::Mismatch inside = pairUp(*to.child, *from.child, pairing);
    if (inside.result != hipGraphExecUpdateSuccess) return inside;
  }
  return {};
}

// An event that an earlier node of this launch records has no point yet.
void addWait(GraphLaunch& launch, Step& step, const EventRef& event) {
  if (event->shared()) step.command.action = event->awaitOthers();
  const auto recorded =
      std::find_if(launch.records.rbegin(), launch.records.rend(),
                   [&](const GraphLaunch::EventRecord& record) { return record.event == event; });
  if (recorded != launch.records.rend()) {
    step.after.push_back(recorded->step);
  } else if (runtime::Point point = event->latest().point; point.queue) {
    step.command.after.push_back(std::move(point));
  }
}

}  // namespace

void GraphLaunch::run(Stream& stream) {
  const std::vector<runtime::Point> ends = stream.launch(steps);
  for (auto& [event, record, step] : records) {
    record.point = ends.at(step);
    event->set(std::move(record));
  }
  // AMD's runtime makes a copy with pageable memory as it submits it, and its own tests count on that.
  std::vector<runtime::Point> copies;
  for (size_t i = 0; i < steps.size(); ++i) {
    const auto* copy = std::get_if<runtime::CopyCommand>(&steps[i].command.action);
    if (copy && (!copy->to.allocation || !copy->from.allocation)) copies.push_back(ends[i]);
  }
  if (!copies.empty()) runtime::hostWaits(copies, runtime::HostWait::Unpromised, thisThread.call);
}

GraphExec::GraphExec(const Graph& graph, uint64_t flags) : graph_(graph.clone()), flags_(flags) {
  layOut(*graph_, {});
}

// A child graph's nodes become steps of their own, and its node the step that joins them. Returns the
// steps that nothing in the graph follows.
std::vector<uint32_t> GraphExec::layOut(const Graph& graph, const std::vector<uint32_t>& before) {
  std::unordered_map<const Node*, uint32_t> stepOf;
  std::vector<uint32_t> leaves;
  for (Node* node : graph.inLevelOrder()) {
    std::vector<uint32_t> after;
    after.reserve(node->dependencies.size());
    for (const Node* dependency : node->dependencies) after.push_back(stepOf.at(dependency));
    if (after.empty()) after = before;
    if (node->child) after = layOut(*node->child, after);
    const auto step = static_cast<uint32_t>(slots_.size());
    slots_.push_back({node, std::move(after)});
    stepOf.emplace(node, step);
    twins_.emplace(node->original, node);
    if (node->dependents.empty()) leaves.push_back(step);
  }
  return leaves.empty() ? before : leaves;
}

Node& GraphExec::twinOf(hipGraphNode_t original) const {
  const auto found = twins_.find(original);
  if (found == twins_.end())
    reject(hipErrorInvalidValue, "the node was not in the graph that was instantiated");
  return *found->second;
}

GraphExec::Mismatch GraphExec::update(Graph& source) { return update(*graph_, source); }

GraphExec::Mismatch GraphExec::update(Graph& target, Graph& source) {
  Pairing pairing;
  const Mismatch mismatch = pairUp(target, source, pairing);
  if (mismatch.result != hipGraphExecUpdateSuccess) return mismatch;
  for (const auto& [to, from] : pairing.sourceOf) to->task = from->task;
  for (const auto& [to, from] : pairing.graphs) {
    to->blocks() = from->blocks();
    to->userObjects() = from->userObjects();
  }
  return {};
}

GraphLaunch GraphExec::prepareLaunch() const {
  GraphLaunch launch;
  launch.steps.reserve(slots_.size());
  std::vector<uint32_t> lastStepOf;  // each slot
  for (const auto& [node, slotsBefore] : slots_) {
    Task& task = node->task;
    std::vector<uint32_t> after;
    after.reserve(slotsBefore.size());
    for (const uint32_t slot : slotsBefore) after.push_back(lastStepOf[slot]);
    for (const hipStreamBatchMemOpParams& operation : task.operations) {
      launch.steps.push_back(
          {task.command, std::exchange(after, {static_cast<uint32_t>(launch.steps.size())})});
      launch.steps.back().command.action = actionOf(operation);
    }
    lastStepOf.push_back(launch.steps.size());
    Step step{node->enabled ? commandToLaunch(task) : commandOfThisCall(runtime::MarkerCommand{}), after};
    if (task.type == hipGraphNodeTypeWaitEvent) addWait(launch, step, task.event);
    if (task.type == hipGraphNodeTypeEventRecord) {
      launch.records.push_back(
          {task.event, task.event->newRecord(), static_cast<uint32_t>(launch.steps.size())});
      step.command.action = runtime::MarkerCommand{launch.records.back().record.time};
      if (task.event->shared()) step.command.action = task.event->tellOthers();  // such an event has no time
    }
    launch.steps.push_back(std::move(step));
  }
  return launch;
}

hipGraphExec_t instantiate(const Graph& graph, uint64_t flags) {
  const auto exec = std::make_shared<GraphExec>(graph, flags);
  if (graph.hasMemoryNodes()) {
    auto& known = global<Execs>().ofGraphsWithMemory;
    std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
    expect(known.emplace(graph.handle(), exec).second, hipErrorNotSupported);
  }
  return global<Execs>().add(exec);
}

bool changesKind(const Task& before, const Task& after) {
  return before.kind && after.kind && before.kind != after.kind;
}

GraphExec& execFor(hipGraphExec_t handle) { return *global<Execs>().get(handle); }

void destroyExec(hipGraphExec_t handle) { global<Execs>().remove(handle); }

}  // namespace wavetank::hip
