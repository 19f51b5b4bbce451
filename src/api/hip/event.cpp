#include "api/hip/event.h"

#include <bit>

#include "api/hip/call.h"
#include "api/hip/capture.h"
#include "api/hip/context.h"
#include "api/hip/graph_task.h"
#include "api/hip/handles.h"

namespace wavetank::hip {
namespace {

struct Events : HandleTable<hipEvent_t, Event> {
  Events() : HandleTable(hipErrorInvalidHandle) {}
};

void create(hipEvent_t* event, unsigned flags) {
  const unsigned scopes =
      hipEventReleaseToDevice | hipEventReleaseToSystem | (since(6) ? hipEventDisableSystemFence : 0);
  const unsigned known = scopes | hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess;
  expect(event && (flags & ~known) == 0 && std::popcount(flags & scopes) <= 1);
  expect(!since(6) || (flags & (hipEventInterprocess | hipEventDisableTiming)) != hipEventInterprocess);
  const bool timed = (flags & (hipEventDisableTiming | hipEventInterprocess)) == 0;
  *event = addEvent(timed,
                    (flags & hipEventInterprocess) != 0 ? std::make_shared<runtime::SharedEvent>() : nullptr);
}

void waitInStream(hipStream_t streamHandle, hipEvent_t eventHandle, unsigned flags) {
  const EventRef event = eventFor(eventHandle);
  expect(flags == 0 || (flags == hipEventWaitExternal && since(6)));
  const StreamRef stream = streamFor(streamHandle, hipErrorInvalidHandle);
  if (flags != 0 && captureTask(*stream, [&] { return eventTask(hipGraphNodeTypeWaitEvent, eventHandle); }))
    return;
  if (!captureWait(*stream, *event)) event->holdUp(*stream);
}

// For a call in which the host waits for it or asks about it.
Event::Record recordForHost(const Event& event) {
  expectNotCaptured(event);
  return event.latest();
}

}  // namespace

void Event::record(Stream& stream) {
  expect(stream.context().index() == device_, hipErrorInvalidHandle);
  if (captureRecord(stream, *this)) return;
  if (shared_) stream.submit(tellOthers());
  Record record = newRecord();
  record.point = stream.submit(runtime::MarkerCommand{record.time});
  set(std::move(record));
}

void Event::holdUp(Stream& stream) const {
  stream.submit(runtime::MarkerCommand{}, latest().point);
  if (shared_) stream.submit(awaitOthers());
}

// To the checker a callback tells the host of all before it, which is what another process may do.
runtime::HostCommand Event::tellOthers() const {
  return {[shared = shared_, record = shared_->newRecord()] { shared->reach(record); }};
}

runtime::HostCommand Event::awaitOthers() const {
  return {[shared = shared_, record = shared_->latestRecord()] { shared->wait(record); }};
}

Event::Record Event::newRecord() const {
  Record record;
  if (timed_) record.time = std::make_shared<runtime::Timestamp>();
  return record;
}

void Event::set(Record record) {
  const std::lock_guard lock(mutex_);
  latest_ = std::move(record);
}

Event::Record Event::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

hipEvent_t addEvent(bool timed, std::shared_ptr<runtime::SharedEvent> shared) {
  return global<Events>().add(std::make_shared<Event>(currentContext().index(), timed, std::move(shared)));
}

EventRef eventFor(hipEvent_t handle) { return global<Events>().get(handle); }

HIP_API hipError_t hipEventCreate(hipEvent_t* event) {
  return call([&] { create(event, 0); });
}

HIP_API hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return call([&] { create(event, flags); });
}

HIP_API hipError_t hipEventDestroy(hipEvent_t event) {
  return call(
      [&] {
        if (event && since(6)) global<Events>().get(event, hipErrorContextIsDestroyed);
        global<Events>().remove(event);
      },
      givingUp());
}

HIP_API hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return call([&] { eventFor(event)->record(*streamFor(stream)); });
}

// In a capture, the one flag asks for a node in place of an edge.
HIP_API hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t handle, unsigned flags) {
  return call([&] {
    expect(flags == 0 || flags == hipEventRecordExternal);
    const StreamRef stream = streamFor(handle);
    if (flags == 0 || !captureTask(*stream, [&] { return eventTask(hipGraphNodeTypeEventRecord, event); }))
      eventFor(event)->record(*stream);
  });
}

HIP_API hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream) {
  return call([&] { eventFor(event)->record(*streamFor(perThread(stream))); });
}

HIP_API hipError_t hipEventQuery(hipEvent_t handle) {
  return call([&] {
    const EventRef event = eventFor(handle);
    const runtime::SharedEvent* shared = event->shared().get();
    return pollResult(runtime::hostPolls(std::array{recordForHost(*event).point}) &&
                      (!shared || shared->isReached(shared->latestRecord())));
  });
}

HIP_API hipError_t hipEventSynchronize(hipEvent_t handle) {
  return call([&] {
    const EventRef event = eventFor(handle);
    const runtime::SharedEvent* shared = event->shared().get();
    const uint64_t record = shared ? shared->latestRecord() : 0;
    runtime::hostWaits(std::array{recordForHost(*event).point}, runtime::HostWait::Asked, thisThread.call);
    if (shared) shared->wait(record);
  });
}

HIP_API hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t startHandle, hipEvent_t stopHandle) {
  return call([&] {
    expect(milliseconds != nullptr);
    const EventRef startEvent = eventFor(startHandle);
    const EventRef stopEvent = eventFor(stopHandle);
    const Event::Record start = recordForHost(*startEvent);
    const Event::Record stop = recordForHost(*stopEvent);
    expect(startEvent->device() == stopEvent->device() && start.time && stop.time, hipErrorInvalidHandle);
    const bool ready = runtime::hostPolls(std::array{start.point, stop.point});
    if (ready) *milliseconds = runtime::millisecondsBetween(*start.time, *stop.time);
    return pollResult(ready);
  });
}

HIP_API hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return call([&] { waitInStream(stream, event, flags); });
}

HIP_API hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return call([&] { waitInStream(perThread(stream), event, flags); });
}

}  // namespace wavetank::hip
