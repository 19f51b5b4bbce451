// Entry points: events.
#include "api/opencl/event.h"

#include <thread>

#include "api/opencl/answer.h"

namespace wavetank::opencl {
namespace {

using EventCallback = void(cl_event, cl_int, void*);

// The event's job is placed.
void callBack(const std::shared_ptr<Event>& event, cl_int awaited, EventCallback* function, void* data) {
  const Job& job = *event->job;
  const auto notify = [=, status = job.failure() < 0 ? job.failure() : awaited] {
    function(event->handle(), status, data);
  };
  if (!event->queue || awaited == CL_SUBMITTED) return notify();
  event->queue->lanes().callbacks().submit(
      {.call = "clSetEventCallback", .action = runtime::HostCommand{notify}, .after = {job.end()}});
}

cl_int statusFor(const Event& event) {
  const cl_int status = event.job->pollStatus();
  if (status > CL_COMPLETE) std::this_thread::yield();  // a loop that polls must not starve the command
  return status;
}

Job::Time timeOf(const Job& job, cl_profiling_info name) {
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return job.queuedAt();
    case CL_PROFILING_COMMAND_SUBMIT: return job.placedAt();
    case CL_PROFILING_COMMAND_START: return job.timing().start;
    case CL_PROFILING_COMMAND_END: return job.timing().end;
    default: Answer::unknown();
  }
}

}  // namespace

CL_API cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return create(status, [&] {
    const auto event = std::make_shared<Event>();
    event->context = Context::from(context);
    event->job = Job::forUserEvent();
    return event->publish();
  });
}

CL_API cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return call([&] {
    sanitizer::publish();
    const auto event = Event::from(handle);
    expect(!event->queue, CL_INVALID_EVENT, "it is not a user event");
    expect(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
    expect(event->job->setUserStatus(status), CL_INVALID_OPERATION, "its status was set already");
  });
}

CL_API cl_int clRetainEvent(cl_event event) {
  return call([&] { Event::from(event)->retain(); });
}

CL_API cl_int clReleaseEvent(cl_event event) {
  return call([&] { Event::toRelease(event)->release(); }, givingUp());
}

CL_API cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return call([&] {
    expect(count != 0 && handles, CL_INVALID_VALUE, "the list of events is empty");
    const ContextRef context = Event::from(*handles)->context;
    std::vector<JobRef> jobs;
    for (cl_event handle : std::span(handles, count)) {
      const auto event = Event::from(handle);
      expectSameContext(event->context, context);
      jobs.push_back(event->job);
    }
    if (!Job::await(jobs, runtime::HostWait::Asked))
      failSilently(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  });
}

CL_API cl_int clSetEventCallback(cl_event handle, cl_int awaited, EventCallback* function, void* data) {
  return call([&] {
    const auto event = Event::from(handle);
    expect(function != nullptr, CL_INVALID_VALUE, "the callback is null");
    expect(awaited >= CL_COMPLETE && awaited <= CL_SUBMITTED, CL_INVALID_VALUE,
           "there are no callbacks for that status");
    if (!event->queue && awaited == CL_SUBMITTED && !event->job->isPlaced())
      return function(handle, CL_SUBMITTED, data);
    event->job->whenPlaced([=] { callBack(event, awaited, function, data); });
  });
}

CL_API cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto event = Event::from(handle);
    const Answer answer{room, value, size};
    switch (name) {
      case CL_EVENT_COMMAND_QUEUE:
        return answer.value<cl_command_queue>(event->queue ? event->queue->handle() : nullptr);
      case CL_EVENT_CONTEXT: return answer.value<cl_context>(event->context->handle());
      case CL_EVENT_COMMAND_TYPE: return answer.value<cl_command_type>(event->type);
      case CL_EVENT_COMMAND_EXECUTION_STATUS: return answer.value<cl_int>(statusFor(*event));
      case CL_EVENT_REFERENCE_COUNT: return answer.value<cl_uint>(event->references());
      default: Answer::unknown();
    }
  });
}

CL_API cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t room, void* value,
                                      size_t* size) {
  return call([&] {
    const auto event = Event::from(handle);
    const bool isProfiled = event->queue && (event->queue->properties() & CL_QUEUE_PROFILING_ENABLE) != 0;
    if (!isProfiled || statusFor(*event) != CL_COMPLETE) failSilently(CL_PROFILING_INFO_NOT_AVAILABLE);
    const std::chrono::nanoseconds time = timeOf(*event->job, name).time_since_epoch();
    Answer{room, value, size}.value<cl_ulong>(time.count());
  });
}

}  // namespace wavetank::opencl
