// What every clEnqueue call has in common: a queue, a wait list, and perhaps an event to give back.
#pragma once

#include <optional>

#include "api/opencl/buffer.h"
#include "api/opencl/queue.h"

namespace wavetank::opencl {

struct Events {
  cl_uint count = 0;
  const cl_event* waitList = nullptr;
  cl_event* result = nullptr;
};

class Request {
 public:
  Request(cl_command_queue queue, cl_command_type type, const Events& events);

  const ContextRef& context() const { return queue_->context(); }

  // Looks up a buffer, whose memory then lasts until the command has run.
  BufferRef use(cl_mem buffer);
  void keep(std::shared_ptr<const void> resource) { uses_.push_back(std::move(resource)); }

  // The command does these in turn. With none, it is a marker.
  void add(runtime::Action action);

  JobRef submit(Ordering ordering = {});
  // `wait` says what a blocking call promises.
  JobRef submit(cl_bool blocks, runtime::HostWait wait);

 private:
  const std::shared_ptr<CommandQueue> queue_;
  const cl_command_type type_;
  cl_event* const result_;
  Job::Plan plan_;
  std::vector<std::shared_ptr<const void>> uses_;
};

}  // namespace wavetank::opencl
