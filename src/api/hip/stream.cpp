#include "api/hip/stream.h"

#include <map>
#include <optional>
#include <thread>
#include <utility>

#include "api/hip/advice.h"
#include "api/hip/call.h"
#include "api/hip/capture.h"
#include "api/hip/context.h"
#include "api/hip/handles.h"
#include "api/hip/thread_data.h"

namespace wavetank::hip {
namespace {

struct Streams : HandleTable<hipStream_t, Stream> {
  Streams() : HandleTable(hipErrorContextIsDestroyed) {}
};

constinit std::atomic<uint64_t> lastStreamId = 0;

StreamRef perThreadStream(Context& context) {
  StreamRef& stream = threadData<std::map<Context*, StreamRef>>()[&context];
  if (!stream) stream = std::make_shared<Stream>(context, Stream::Settings{});
  return stream;
}

std::string nameFor(Stream::Kind kind) {
  static std::atomic<uint64_t> made = 0;
  if (kind == Stream::Kind::Null) return "the null stream";
  return "stream " + std::to_string(++made) + (kind == Stream::Kind::NonBlocking ? " (non-blocking)" : "");
}

check::QueueInfo::Kind queueKindOf(Stream::Kind kind) {
  switch (kind) {
    case Stream::Kind::Null: return check::QueueInfo::Kind::Default;
    case Stream::Kind::Blocking: return check::QueueInfo::Kind::Blocking;
    case Stream::Kind::NonBlocking: break;
  }
  return check::QueueInfo::Kind::Independent;
}

// Releases differ on whether a blocking call waits when only device memory is involved, so that is no
// promise. Every form waits for pageable memory.
std::optional<runtime::HostWait> waitOf(const runtime::Action& action, Stream::Wait form) {
  const auto* copy = std::get_if<runtime::CopyCommand>(&action);
  const runtime::Region& to = copy ? copy->to : std::get<runtime::FillCommand>(action).to;
  const runtime::Region& from = copy ? copy->from : to;
  const bool blocks = form == Stream::Wait::Yes;
  if (!to.allocation || !from.allocation)
    return blocks ? runtime::HostWait::Promised : runtime::HostWait::SideEffect;
  if (!blocks) return std::nullopt;
  const bool staysOnDevices = to.allocation->kind == runtime::MemoryKind::Device &&
                              from.allocation->kind == runtime::MemoryKind::Device;
  const bool isPromised =
      !staysOnDevices || syncsOperations(*to.allocation) || syncsOperations(*from.allocation);
  if (isPromised) return runtime::HostWait::Promised;
  // From HIP 6 on, only a fill that starts inside its allocation still waits.
  if (since(6) && (copy || to.start == to.allocation->base)) return std::nullopt;
  return runtime::HostWait::Unpromised;
}

}  // namespace

runtime::Command commandOfThisCall(runtime::Action action) {
  return {.call = thisThread.call, .action = std::move(action), .trace = runtime::traceOfCall()};
}

Stream::Stream(Context& context, Settings settings)
    : context_(context),
      settings_(std::move(settings)),
      id_(++lastStreamId),
      queue_(context.device().createQueue()),
      name_(nameFor(settings_.kind) +
            (deviceCount() > 1 ? " of GPU " + std::to_string(context.index()) : "")),
      branches_(queue_, name_),
      anyOrder_(*queue_, {name_, queueKindOf(settings_.kind), context.index()}) {
  queue_->describeAs({name_, queueKindOf(settings_.kind), context.index()});
}

runtime::Point Stream::submit(runtime::Action action, runtime::Point after) {
  // No finding names a marker, so it is spared the unwinding.
  runtime::Command command = std::holds_alternative<runtime::MarkerCommand>(action)
                                 ? runtime::Command{thisThread.call, std::move(action)}
                                 : commandOfThisCall(std::move(action));
  if (after.queue) command.after.push_back(std::move(after));
  return submit(std::move(command));
}

runtime::Point Stream::submit(runtime::Command command) {
  if (const std::shared_ptr<Recorder> taker = recorder()) {
    taker->record(*this, std::move(command), false);
    return {};
  }
  return enqueue(std::move(command));
}

runtime::Point Stream::enqueue(runtime::Command command) {
  queue_->throttle();
  const auto lock = addImplicitOrder(command);
  return anyOrder_.submit(std::move(command));
}

void Stream::transfer(runtime::Action action, Wait wait) {
  runtime::Command command = commandOfThisCall(std::move(action));
  if (const std::shared_ptr<Recorder> taker = recorder())
    return taker->record(*this, std::move(command), wait == Wait::Yes);
  const std::optional<runtime::HostWait> hostWait = waitOf(command.action, wait);
  runtime::Point end;
  if (!hostWait || queue_->isScheduled()) {
    end = enqueue(std::move(command));
  } else {
    auto lock = addImplicitOrder(command);
    const runtime::Queue::Entry entry = queue_->takePlace(std::move(command));
    lock = {};
    queue_->runReserved(entry);
    end = queue_->pointOf(entry);
  }
  if (hostWait) runtime::hostWaits({&end, 1}, *hostWait, thisThread.call);
}

std::vector<runtime::Point> Stream::launch(std::span<const Step> steps) {
  runtime::Command fork{thisThread.call, runtime::MarkerCommand{}};
  queue_->throttle();
  const auto lock = addImplicitOrder(fork);
  return branches_.run(steps, queue_->submit(std::move(fork)));
}

void Stream::setRecorder(std::shared_ptr<Recorder> recorder) {
  const std::lock_guard lock(recorderMutex_);
  isRecorded_ = recorder != nullptr;
  recorder_.swap(recorder);
}

std::shared_ptr<Recorder> Stream::recorder() const {
  if (!isRecorded_) return nullptr;
  const std::lock_guard lock(recorderMutex_);
  return recorder_;
}

// The command must take its place in the queue before the returned lock is released.
std::unique_lock<std::mutex> Stream::addImplicitOrder(runtime::Command& command) {
  if (settings_.kind == Kind::NonBlocking) return {};
  ImplicitOrder& order = context_.implicitOrder();
  std::unique_lock lock(order.mutex);
  if (settings_.kind == Kind::Null) {
    for (const StreamRef& stream : order.usedSinceNull) {
      command.after.push_back(stream->queue_->end());
      stream->usedSinceNull_ = false;
    }
    order.usedSinceNull.clear();
    return lock;
  }
  runtime::Queue& null = *context_.nullStream()->queue_;
  if (std::exchange(nullCommandsSeen_, null.submitted()) != null.submitted())
    command.after.push_back(null.end());
  if (!usedSinceNull_) {
    if (order.usedSinceNull.size() == order.usedSinceNull.capacity()) forgetIdleStreams();
    order.usedSinceNull.push_back(shared_from_this());
    usedSinceNull_ = true;
  }
  return lock;
}

// Keeps the list short in programs that never use the null stream.
void Stream::forgetIdleStreams() {
  std::vector<StreamRef>& streams = context_.implicitOrder().usedSinceNull;
  for (const StreamRef& stream : streams) stream->usedSinceNull_ = !runtime::isSettled(stream->queue_->end());
  std::erase_if(streams, [](const StreamRef& stream) { return !stream->usedSinceNull_; });
  streams.reserve(2 * streams.size());
}

std::vector<runtime::Point> Stream::promisedWork() {
  std::vector<runtime::Point> points;
  if (runtime::Point end = queue_->end(); !runtime::isSettled(end)) points.push_back(std::move(end));
  if (settings_.kind != Kind::Null) return points;
  const std::lock_guard lock(context_.implicitOrder().mutex);
  forgetIdleStreams();
  for (const StreamRef& stream : context_.implicitOrder().usedSinceNull)
    points.push_back(stream->queue_->end());
  return points;
}

// In HIP 5.2, but not in later releases, a wait or a query on a blocking stream covers the null stream too.
std::vector<runtime::Point> Stream::unpromisedWork() {
  runtime::Queue& null = *context_.nullStream()->queue_;
  if (since(6) || settings_.kind != Kind::Blocking || null.isIdle() ||
      !runtime::isMade(runtime::HostWait::Unpromised))
    return {};
  return {null.end()};
}

bool Stream::isIdle() {
  expectNotCapturing(*this);
  return unpromisedWork().empty() && runtime::hostPolls(promisedWork());
}

void Stream::synchronize() {
  expectNotCapturing(*this);
  if (since(6) && settings_.kind != Kind::Null) expectUnsafeCallAllowed();
  const std::vector<runtime::Point> unpromised = unpromisedWork();
  runtime::hostWaits(promisedWork(), runtime::HostWait::Asked, thisThread.call);
  runtime::hostWaits(unpromised, runtime::HostWait::Unpromised, thisThread.call);
}

void Stream::finishOwnWork(runtime::HostWait wait) {
  runtime::hostWaits(std::array{queue_->end()}, wait, thisThread.call);
}

StreamRef streamFor(hipStream_t handle, hipError_t stale) {
  if (isNullStream(handle)) return currentContext().nullStream();
  if (handle == perThread()) return perThreadStream(currentContext());
  return global<Streams>().get(handle, since(6) ? stale : hipErrorContextIsDestroyed);
}

hipError_t pollResult(bool ready) {
  if (ready) return hipSuccess;
  std::this_thread::yield();
  return hipErrorNotReady;
}

hipStream_t createStream(Stream::Settings settings) {
  return global<Streams>().add(std::make_shared<Stream>(currentContext(), std::move(settings)));
}

void destroyStream(hipStream_t handle) {
  const StreamRef stream = global<Streams>().remove(handle);
  leaveCaptures([&](const Stream& other) { return &other == stream.get(); });
  stream->finishOwnWork(runtime::HostWait::Unpromised);
}

void destroyStreamsOf(const Context& context) {
  const auto belongs = [&](const Stream& stream) { return &stream.context() == &context; };
  leaveCaptures(belongs);
  global<Streams>().removeIf(belongs);
}

}  // namespace wavetank::hip
