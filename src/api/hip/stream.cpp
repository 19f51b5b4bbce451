#include "api/hip/stream.h"

#include <map>
#include <thread>
#include <utility>

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/handles.h"
#include "api/hip/thread_data.h"

namespace wavetank::hip {
namespace {

struct Streams : HandleTable<hipStream_t, Stream> {
  Streams() : HandleTable(hipErrorContextIsDestroyed) {}
};

StreamRef perThreadStream(Context& context) {
  StreamRef& stream = threadData<std::map<Context*, StreamRef>>()[&context];
  if (!stream) stream = std::make_shared<Stream>(context, Stream::Settings{});
  return stream;
}

}  // namespace

Stream::Stream(Context& context, Settings settings)
    : context_(context), settings_(std::move(settings)), queue_(context.device().createQueue()) {}

runtime::Point Stream::submit(runtime::Action action, runtime::Point after) {
  runtime::Command command{thisThread.call, std::move(action)};
  if (after.queue) command.after.push_back(std::move(after));
  queue_->throttle();
  const auto lock = addImplicitOrder(command);
  return queue_->submit(std::move(command));
}

void Stream::transfer(runtime::Action action, Wait wait) {
  if (wait == Wait::No) {
    submit(std::move(action));
    return;
  }
  runtime::Command command{thisThread.call, std::move(action)};
  auto lock = addImplicitOrder(command);
  const runtime::Point place = queue_->reserve();
  lock = {};
  queue_->runReserved(place, command);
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
  for (const StreamRef& stream : streams) stream->usedSinceNull_ = !stream->queue_->isIdle();
  std::erase_if(streams, [](const StreamRef& stream) { return !stream->usedSinceNull_; });
  streams.reserve(2 * streams.size());
}

// As in HIP 5.2, a wait or a query covers all that a new command would have to wait for.
std::vector<runtime::Point> Stream::unfinishedWork() {
  std::vector<runtime::Point> points;
  const auto add = [&](const Stream& stream) {
    if (!stream.queue_->isIdle()) points.push_back(stream.queue_->end());
  };
  add(*this);
  if (settings_.kind == Kind::Blocking) add(*context_.nullStream());
  if (settings_.kind == Kind::Null) {
    const std::lock_guard lock(context_.implicitOrder().mutex);
    forgetIdleStreams();
    for (const StreamRef& stream : context_.implicitOrder().usedSinceNull) add(*stream);
  }
  return points;
}

bool Stream::isIdle() { return unfinishedWork().empty(); }

void Stream::synchronize() {
  for (const runtime::Point& point : unfinishedWork()) point.wait();
}

StreamRef streamFor(hipStream_t handle) {
  if (!handle) return currentContext().nullStream();
  if (handle == perThread()) return perThreadStream(currentContext());
  return global<Streams>().get(handle);
}

hipError_t pollResult(bool ready) {
  if (ready) return hipSuccess;
  std::this_thread::yield();
  return hipErrorNotReady;
}

hipStream_t createStream(Stream::Settings settings) {
  return global<Streams>().add(std::make_shared<Stream>(currentContext(), std::move(settings)));
}

void destroyStream(hipStream_t handle) { global<Streams>().remove(handle)->finishOwnWork(); }

void destroyStreamsOf(const Context& context) {
  global<Streams>().removeIf([&](const Stream& stream) { return &stream.context() == &context; });
}

}  // namespace wavetank::hip
