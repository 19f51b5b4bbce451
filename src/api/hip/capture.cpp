// Stream capture and its entry points.
#include "api/hip/capture.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <set>
#include <thread>
#include <utility>

#include "api/hip/graph.h"
#include "api/hip/handles.h"

namespace wavetank::hip {
namespace {

// The nodes that the next one will depend on. They are handles, since the program may destroy nodes.
using Frontier = std::vector<hipGraphNode_t>;

struct Member {
  StreamRef stream;
  Frontier frontier{};
};

struct CapturedEvent {
  std::shared_ptr<const Event> event;  // so that no other takes its address
  Frontier frontier;
};

struct Capture {
  unsigned long long id = 0;
  hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
  std::thread::id thread = std::this_thread::get_id();
  const Stream* origin = nullptr;
  bool isInvalidated = false;
  std::unique_ptr<Graph> ownGraph{};  // null if the program gave one, which it may destroy
  hipGraph_t graph = nullptr;
  std::map<const Stream*, Member> members{};
  std::map<const Event*, CapturedEvent> events{};
  std::set<hipGraphNode_t> mustJoin{};  // the captured nodes, but for those that the program cut loose
};

// Guarded by the graphs' lock.
struct Captures {
  std::list<Capture> all;
  unsigned long long lastId = 0;
};

constinit std::atomic<int> captureCount = 0;
constinit thread_local hipStreamCaptureMode threadMode = hipStreamCaptureModeGlobal;

template <class Predicate>
Capture* findCapture(const Predicate& matches) {
  std::list<Capture>& all = global<Captures>().all;
  const auto found = std::ranges::find_if(all, matches);
  return found == all.end() ? nullptr : &*found;
}

Capture* captureOf(const Stream& stream) {
  return findCapture([&](const Capture& capture) { return capture.members.contains(&stream); });
}

Capture* captureOf(const Event& event) {
  return findCapture([&](const Capture& capture) { return capture.events.contains(&event); });
}

[[noreturn]] void invalidate(Capture& capture, hipError_t status, std::string_view reason) {
  capture.isInvalidated = true;
  reject(status, reason, "this invalidates the capture; make the call before it begins or after it ends");
}

void expectValid(const Capture& capture) {
  if (capture.isInvalidated)
    reject(hipErrorStreamCaptureInvalidated, "an earlier call invalidated the capture");
}

void merge(Frontier& frontier, const Frontier& more) {
  for (const hipGraphNode_t node : more)
    if (std::ranges::count(frontier, node) == 0) frontier.push_back(node);
}

void addNode(Capture& capture, Frontier& frontier, Task task) {
  std::erase_if(frontier, [](hipGraphNode_t node) { return !findNode(node); });
  Graph& graph = graphFor(capture.graph);
  const Node& node = graph.add(std::move(task), graph.own(frontier.data(), frontier.size()));
  capture.mustJoin.insert(node.handle);
  frontier = {node.handle};
}

class CaptureRecorder : public Recorder {
 public:
  void record(Stream& stream, runtime::Command command, bool /*blocks*/) override {
    const GraphLock lock;
    Capture* capture = captureOf(stream);
    if (!capture) reject(hipErrorIllegalState, "another thread ended the capture during this call");
    expectValid(*capture);
    // A prefetch leaves nothing to do, and a stream-ordered allocation is there for every launch.
    if (std::holds_alternative<runtime::MarkerCommand>(command.action) ||
        std::holds_alternative<runtime::AllocateCommand>(command.action))
      return;
    std::optional<Task> task = capturedTask(std::move(command));
    if (!task) invalidate(*capture, hipErrorStreamCaptureUnsupported, "a graph has no node for this call");
    addNode(*capture, capture->members.at(&stream).frontier, std::move(*task));
  }
};

Member& join(Capture& capture, Stream& stream) {
  stream.setRecorder(std::make_shared<CaptureRecorder>());
  return capture.members.try_emplace(&stream, Member{stream.shared_from_this()}).first->second;
}

std::unique_ptr<Graph> finish(Capture& capture) {
  for (const auto& [key, member] : capture.members) member.stream->setRecorder(nullptr);
  std::unique_ptr<Graph> graph = std::move(capture.ownGraph);
  global<Captures>().all.remove_if([&](const Capture& other) { return &other == &capture; });
  --captureCount;
  return graph;
}

bool isJoined(const Capture& capture) {
  const Frontier& last = capture.members.at(capture.origin).frontier;
  return std::ranges::all_of(capture.mustJoin, [&](hipGraphNode_t handle) {
    const Node* node = findNode(handle);
    return !node || !node->dependents.empty() || std::ranges::count(last, handle) != 0;
  });
}

void begin(hipStream_t handle, hipStreamCaptureMode mode, hipGraph_t graph = nullptr) {
  if (isNullStream(handle)) reject(hipErrorStreamCaptureUnsupported, "the null stream cannot be captured");
  const StreamRef stream = streamFor(handle);
  expect(mode >= hipStreamCaptureModeGlobal && mode <= hipStreamCaptureModeRelaxed);
  if (captureOf(*stream)) reject(hipErrorIllegalState, "the stream is being captured already");
  auto& captures = global<Captures>();
  std::unique_ptr<Graph> ownGraph = graph ? nullptr : std::make_unique<Graph>();
  if (ownGraph) graph = ownGraph->handle();
  captures.all.push_back({.id = ++captures.lastId,
                          .mode = mode,
                          .origin = stream.get(),
                          .ownGraph = std::move(ownGraph),
                          .graph = graph});
  ++captureCount;
  join(captures.all.back(), *stream);
}

void end(hipStream_t handle, hipGraph_t* result) {
  expect(result && (handle || since(6)));
  const StreamRef stream = streamFor(handle);
  Capture* capture = captureOf(*stream);
  if (!capture || capture->origin != stream.get())
    reject(!capture && since(6) ? hipErrorIllegalState : hipErrorStreamCaptureUnmatched,
           "no capture was begun on this stream");
  if (capture->mode != hipStreamCaptureModeRelaxed && capture->thread != std::this_thread::get_id())
    reject(hipErrorStreamCaptureWrongThread, "another thread began the capture");
  const bool isInvalidated = capture->isInvalidated;
  const bool joined = isJoined(*capture);
  const hipGraph_t graph = capture->graph;
  std::unique_ptr<Graph> ownGraph = finish(*capture);
  *result = nullptr;
  if (isInvalidated) reject(hipErrorStreamCaptureInvalidated, "an earlier call invalidated the capture");
  if (!joined)
    reject(hipErrorStreamCaptureUnjoined,
           "a stream that joined the capture has work that this one does not wait for",
           "record an event on that stream, and make this one wait for it");
  if (ownGraph) handOver(std::move(ownGraph));
  *result = graph;
}

struct InfoRequest {
  hipStreamCaptureStatus* status = nullptr;
  unsigned long long* id = nullptr;
  hipGraph_t* graph = nullptr;
  const hipGraphNode_t** dependencies = nullptr;
  size_t* count = nullptr;
};

void getInfo(hipStream_t handle, const InfoRequest& request) {
  const StreamRef stream = streamFor(handle);
  required(request.status) = hipStreamCaptureStatusNone;
  if (captureCount == 0) return;
  const GraphLock lock;
  const auto blocksNull = [](const Capture& other) {
    return other.origin->settings().kind == Stream::Kind::Blocking;
  };
  if (since(6) && isNullStream(handle) && findCapture(blocksNull))
    failSilently(hipErrorStreamCaptureImplicit);
  const Capture* capture = captureOf(*stream);
  if (!capture) return;
  *request.status = capture->isInvalidated ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
  if (capture->isInvalidated) return;
  const Frontier& frontier = capture->members.at(stream.get()).frontier;
  if (request.id) *request.id = capture->id;
  if (request.graph) *request.graph = capture->graph;
  if (request.dependencies) *request.dependencies = frontier.data();
  if (request.count) *request.count = frontier.size();
}

void updateDependencies(const Stream& stream, const hipGraphNode_t* nodes, size_t count, unsigned flags) {
  Capture* capture = captureOf(stream);
  if (!capture) reject(hipErrorIllegalState, "the stream is not being captured");
  expectValid(*capture);
  expect(flags == hipStreamAddCaptureDependencies || flags == hipStreamSetCaptureDependencies);
  Frontier more;
  for (const Node* node : graphFor(capture->graph).own(nodes, count)) more.push_back(node->handle);
  Frontier& frontier = capture->members.at(&stream).frontier;
  if (flags == hipStreamSetCaptureDependencies)
    for (const hipGraphNode_t node : std::exchange(frontier, {})) capture->mustJoin.erase(node);
  merge(frontier, more);
}

}  // namespace

void expectUnsafeCallAllowed() {
  if (captureCount == 0 || threadMode == hipStreamCaptureModeRelaxed) return;
  const GraphLock lock;
  const auto forbids = [](const Capture& capture) {
    if (capture.thread == std::this_thread::get_id()) return capture.mode != hipStreamCaptureModeRelaxed;
    return capture.mode == hipStreamCaptureModeGlobal && threadMode == hipStreamCaptureModeGlobal;
  };
  Capture* capture = findCapture(forbids);
  if (!capture) return;
  capture->isInvalidated |= since(6);
  reject(hipErrorStreamCaptureUnsupported, "a stream is being captured",
         "make the call before the capture begins, or use hipStreamCaptureModeRelaxed");
}

void expectMayWaitForDevice() {
  expectUnsafeCallAllowed();
  if (since(6) && captureCount != 0) reject(hipErrorStreamCaptureUnsupported, "a stream is being captured");
}

void expectMayBlock(hipStream_t stream) {
  if (captureCount == 0 || (!isNullStream(stream) && stream != perThread())) return;
  const GraphLock lock;
  if (since(6) || captureOf(*streamFor(stream)) ||
      findCapture([](const Capture& capture) { return capture.mode == hipStreamCaptureModeGlobal; }))
    reject(hipErrorStreamCaptureImplicit, "it would wait while a stream is being captured",
           "use the asynchronous call on the stream that is being captured");
}

void expectNotCapturing(const Stream& stream) {
  if (captureCount == 0) return;
  const GraphLock lock;
  if (Capture* capture = captureOf(stream))
    invalidate(*capture, hipErrorStreamCaptureUnsupported,
               "the stream is being captured, so its work has not run");
}

void expectNotCaptured(const Event& event) {
  if (captureCount == 0) return;
  const GraphLock lock;
  if (Capture* capture = captureOf(event))
    invalidate(*capture, hipErrorCapturedEvent, "the event was recorded in a capture that has not ended");
}

bool captureRecord(Stream& stream, Event& event) {
  if (captureCount == 0) return false;
  const GraphLock lock;
  if (Capture* earlier = captureOf(event)) earlier->events.erase(&event);
  Capture* capture = captureOf(stream);
  if (!capture) return false;
  expectValid(*capture);
  capture->events.emplace(&event,
                          CapturedEvent{event.shared_from_this(), capture->members.at(&stream).frontier});
  return true;
}

bool captureWait(Stream& stream, const Event& event) {
  if (captureCount == 0) return false;
  const GraphLock lock;
  Capture* ours = captureOf(stream);
  Capture* theirs = captureOf(event);
  if (!ours && !theirs) return false;
  if (!theirs) {
    // As in HIP 5.2, the stream itself waits now, and the graph gains no edge.
    stream.setRecorder(nullptr);
    event.holdUp(stream);
    join(*ours, stream);
    return true;
  }
  if (stream.settings().kind == Stream::Kind::Null)
    reject(hipErrorInvalidValue, "the null stream cannot join a capture");
  if (ours && ours != theirs) {
    theirs->isInvalidated = true;
    invalidate(*ours, hipErrorStreamCaptureMerge, "the event belongs to another capture");
  }
  expectValid(*theirs);
  merge(join(*theirs, stream).frontier, theirs->events.at(&event).frontier);
  return true;
}

bool captureTask(const Stream& stream, const std::function<Task()>& make) {
  if (captureCount == 0) return false;
  const GraphLock lock;
  Capture* capture = captureOf(stream);
  if (!capture) return false;
  expectValid(*capture);
  addNode(*capture, capture->members.at(&stream).frontier, make());
  return true;
}

bool captureFree(const Stream& stream, const runtime::AllocationRef& allocation) {
  if (captureCount == 0) return false;
  const GraphLock lock;
  Capture* capture = captureOf(stream);
  if (!capture) return false;
  expectValid(*capture);
  graphFor(capture->graph).blocks().push_back(keepForGraph(allocation));
  return true;
}

void leaveCaptures(const std::function<bool(const Stream&)>& isLeaving) {
  if (captureCount == 0) return;
  const GraphLock lock;
  while (Capture* capture = findCapture([&](const Capture& other) { return isLeaving(*other.origin); }))
    finish(*capture);
}

HIP_API hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return graphCall([&] { begin(stream, mode); });
}

HIP_API hipError_t hipStreamBeginCapture_spt(hipStream_t stream, hipStreamCaptureMode mode) {
  return graphCall([&] { begin(perThread(stream), mode); });
}

HIP_API hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
                                                const hipGraphNode_t* nodes, const hipGraphEdgeData* edges,
                                                size_t count, hipStreamCaptureMode mode) {
  return graphCall([&] {
    expect(!edges, hipErrorNotSupported);  // by AMD's runtime either
    expect(count != 0 || !nodes);
    graphFor(graph).own(nodes, count);
    begin(stream, mode, graph);
    updateDependencies(*streamFor(stream), nodes, count, hipStreamSetCaptureDependencies);
  });
}

HIP_API hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return graphCall([&] { end(stream, graph); });
}

HIP_API hipError_t hipStreamEndCapture_spt(hipStream_t stream, hipGraph_t* graph) {
  return graphCall([&] { end(perThread(stream), graph); });
}

HIP_API hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* nodes, size_t count,
                                                      unsigned flags) {
  return graphCall([&] { updateDependencies(*streamFor(stream), nodes, count, flags); });
}

HIP_API hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  return call([&] { getInfo(stream, {status}); });
}

HIP_API hipError_t hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus* status) {
  return call([&] { getInfo(perThread(stream), {status}); });
}

HIP_API hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                           unsigned long long* id) {
  return call([&] { getInfo(stream, {status, id}); });
}

HIP_API hipError_t hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus* status,
                                               unsigned long long* id) {
  return call([&] { getInfo(perThread(stream), {status, id}); });
}

HIP_API hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status,
                                              unsigned long long* id, hipGraph_t* graph,
                                              const hipGraphNode_t** dependencies, size_t* count) {
  return call([&] { getInfo(stream, {status, id, graph, dependencies, count}); });
}

HIP_API hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t stream, hipStreamCaptureStatus* status,
                                                  unsigned long long* id, hipGraph_t* graph,
                                                  const hipGraphNode_t** dependencies, size_t* count) {
  return call([&] { getInfo(perThread(stream), {status, id, graph, dependencies, count}); });
}

HIP_API hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return call([&] {
    expect(mode && *mode >= hipStreamCaptureModeGlobal && *mode <= hipStreamCaptureModeRelaxed);
    std::swap(*mode, threadMode);
  });
}

}  // namespace wavetank::hip
