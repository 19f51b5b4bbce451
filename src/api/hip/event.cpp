#include "api/hip/event.h"

#include "api/hip/call.h"
#include "api/hip/context.h"
#include "api/hip/handles.h"

namespace wavetank::hip {
namespace {

struct Events : HandleTable<hipEvent_t, Event> {
  Events() : HandleTable(hipErrorInvalidHandle) {}
};

void create(hipEvent_t* event, unsigned flags) {
  constexpr unsigned kScopes = hipEventReleaseToDevice | hipEventReleaseToSystem;
  constexpr unsigned kKnown = kScopes | hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess;
  expect(event && (flags & ~kKnown) == 0 && (flags & kScopes) != kScopes);
  const bool timed = (flags & (hipEventDisableTiming | hipEventInterprocess)) == 0;
  *event = global<Events>().add(std::make_shared<Event>(currentContext().index(), timed));
}

void waitInStream(hipStream_t stream, hipEvent_t event, unsigned flags) {
  const runtime::Point point = eventFor(event)->latest().point;
  expect(flags == 0);
  streamFor(stream)->submit(runtime::MarkerCommand{}, point);
}

}  // namespace

void Event::record(Stream& stream) {
  expect(stream.context().index() == device_, hipErrorInvalidHandle);
  Record record;
  if (timed_) record.time = std::make_shared<std::chrono::steady_clock::time_point>();
  record.point = stream.submit(runtime::MarkerCommand{record.time});
  const std::lock_guard lock(mutex_);
  latest_ = std::move(record);
}

Event::Record Event::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

EventRef eventFor(hipEvent_t handle) { return global<Events>().get(handle); }

HIP_API hipError_t hipEventCreate(hipEvent_t* event) {
  return call([&] { create(event, 0); });
}

HIP_API hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return call([&] { create(event, flags); });
}

HIP_API hipError_t hipEventDestroy(hipEvent_t event) {
  return call([&] { global<Events>().remove(event); });
}

HIP_API hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return call([&] { eventFor(event)->record(*streamFor(stream)); });
}

HIP_API hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream) {
  return call([&] { eventFor(event)->record(*streamFor(perThread(stream))); });
}

HIP_API hipError_t hipEventQuery(hipEvent_t event) {
  return call([&] { return pollResult(runtime::hostPolls(std::array{eventFor(event)->latest().point})); });
}

HIP_API hipError_t hipEventSynchronize(hipEvent_t event) {
  return call([&] {
    runtime::hostWaits(std::array{eventFor(event)->latest().point}, runtime::HostWait::Promised,
                       thisThread.call);
  });
}

HIP_API hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t startHandle, hipEvent_t stopHandle) {
  return call([&] {
    expect(milliseconds != nullptr);
    const EventRef startEvent = eventFor(startHandle);
    const EventRef stopEvent = eventFor(stopHandle);
    const Event::Record start = startEvent->latest();
    const Event::Record stop = stopEvent->latest();
    expect(startEvent->device() == stopEvent->device() && start.time && stop.time, hipErrorInvalidHandle);
    const bool ready = runtime::hostPolls(std::array{start.point, stop.point});
    if (ready) *milliseconds = std::chrono::duration<float, std::milli>(*stop.time - *start.time).count();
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
