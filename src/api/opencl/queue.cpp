// Entry points: command queues.
#include "api/opencl/queue.h"

#include <utility>

#include "api/opencl/answer.h"
#include "api/opencl/platform.h"

namespace wavetank::opencl {
namespace {

cl_command_queue createQueue(cl_context context, cl_device_id device,
                             cl_command_queue_properties properties) {
  ContextRef owner = Context::from(context);
  expectDevice(device);
  expect((properties & ~kQueueProperties) == 0, CL_INVALID_VALUE, "OpenCL 1.2 has no such property");
  return std::make_shared<CommandQueue>(std::move(owner), properties)->publish();
}

}  // namespace

CommandQueue::CommandQueue(ContextRef context, cl_command_queue_properties properties)
    : context_(std::move(context)),
      properties_(properties),
      lanes_(std::make_shared<Lanes>(isOutOfOrder())) {}

JobRef CommandQueue::enqueue(Job::Plan plan, Ordering ordering) {
  if (!isOutOfOrder()) ordering = {true, true};
  plan.lanes = lanes_;
  plan.isFullBarrier = ordering.followsAll && ordering.isBarrier;

  std::unique_lock lock(mutex_);
  if (ordering.followsAll) plan.follows = std::exchange(loose_, {});
  if (barrier_) plan.follows.push_back(barrier_);
  JobRef job = Job::start(std::move(plan));
  if (ordering.isBarrier) {
    barrier_ = job;
  } else {
    if (loose_.size() == loose_.capacity()) forgetCoveredJobs();
    loose_.push_back(job);
  }
  lock.unlock();

  if (job->isPlaced()) job->end().queue->throttle();
  return job;
}

// The last job of a lane stands for those before it.
void CommandQueue::forgetCoveredJobs() {
  std::erase_if(loose_, [](const JobRef& job) {
    return job->isPlaced() && job->end().count < job->end().queue->submitted();
  });
  loose_.reserve(2 * loose_.size());
}

std::vector<JobRef> CommandQueue::lastJobs() {
  const std::lock_guard lock(mutex_);
  std::vector<JobRef> jobs = loose_;
  if (barrier_) jobs.push_back(barrier_);
  return jobs;
}

CL_API cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                             cl_command_queue_properties properties, cl_int* status) {
  return create(status, [&] { return createQueue(context, device, properties); });
}

// It is from OpenCL 2.0, but many programs call it without asking for the version.
CL_API cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                           const cl_queue_properties* list, cl_int* status) {
  return create(status, [&] {
    cl_command_queue_properties properties = 0;
    for (const cl_queue_properties* pair = list; pair && pair[0] != 0; pair += 2) {
      expect(pair[0] == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE, "OpenCL 1.2 has no such property");
      properties = pair[1];
    }
    return createQueue(context, device, properties);
  });
}

CL_API cl_int clRetainCommandQueue(cl_command_queue queue) {
  return call([&] { CommandQueue::from(queue)->retain(); });
}

CL_API cl_int clReleaseCommandQueue(cl_command_queue handle) {
  return call([&] { CommandQueue::toRelease(handle)->release(); }, givingUp());
}

CL_API cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t room,
                                    void* value, size_t* size) {
  return call([&] {
    const auto queue = CommandQueue::from(handle);
    const Answer answer{room, value, size};
    switch (name) {
      case CL_QUEUE_CONTEXT: return answer.value<cl_context>(queue->context()->handle());
      case CL_QUEUE_DEVICE: return answer.value<cl_device_id>(theDevice());
      case CL_QUEUE_REFERENCE_COUNT: return answer.value<cl_uint>(queue->references());
      case CL_QUEUE_PROPERTIES: return answer.value<cl_command_queue_properties>(queue->properties());
      default: Answer::unknown();
    }
  });
}

// Commands are handed on as they are enqueued.
CL_API cl_int clFlush(cl_command_queue queue) {
  return call([&] { CommandQueue::from(queue); });
}

CL_API cl_int clFinish(cl_command_queue queue) {
  return call([&] { Job::await(CommandQueue::from(queue)->lastJobs(), runtime::HostWait::Asked); });
}

}  // namespace wavetank::opencl
