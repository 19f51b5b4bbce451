#include "api/opencl/request.h"

#include "api/opencl/event.h"

namespace wavetank::opencl {

Request::Request(cl_command_queue queue, cl_command_type type, const Events& events)
    : queue_(CommandQueue::from(queue)), type_(type), result_(events.result) {
  expect((events.count == 0) == (events.waitList == nullptr), CL_INVALID_EVENT_WAIT_LIST,
         "the wait list and its length disagree");
  for (cl_event handle : std::span(events.waitList, events.count)) {
    const auto event = Event::from(handle, CL_INVALID_EVENT_WAIT_LIST);
    expectSameContext(event->context, context());
    plan_.waitList.push_back(event->job);
  }
}

BufferRef Request::use(cl_mem buffer) {
  BufferRef found = Buffer::from(buffer);
  expectSameContext(found->context(), context());
  keep(found->storage());
  return found;
}

void Request::add(runtime::Action action) { plan_.steps.push_back(commandOfThisCall(std::move(action))); }

JobRef Request::submit(Ordering ordering) {
  if (plan_.steps.empty()) plan_.steps.push_back({runningCall, runtime::MarkerCommand{}});
  plan_.steps.back().uses = uses_;  // a copy, so that nothing is destroyed under the queue's locks
  plan_.steps.back().isLandmark = result_ != nullptr;
  // Only when asked for, since a card must then run the command by itself.
  plan_.isTimed = result_ && (queue_->properties() & CL_QUEUE_PROFILING_ENABLE) != 0;
  JobRef job = queue_->enqueue(std::move(plan_), ordering);
  if (!result_) return job;
  const auto event = std::make_shared<Event>();
  event->context = context();
  event->queue = queue_;
  event->type = type_;
  event->job = job;
  *result_ = event->publish();
  return job;
}

JobRef Request::submit(cl_bool blocks, runtime::HostWait wait) {
  JobRef job = submit();
  if (blocks != CL_FALSE && !Job::await({&job, 1}, wait))
    failSilently(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  return job;
}

}  // namespace wavetank::opencl
