// The program's handle on a job.
#pragma once

#include "api/opencl/queue.h"

namespace wavetank::opencl {

struct Event : ObjectOf<Event, cl_event> {
  static constexpr ObjectType kType{"an event", CL_INVALID_EVENT};

  ContextRef context;
  std::shared_ptr<CommandQueue> queue;  // null for a user event
  cl_command_type type = CL_COMMAND_USER;
  JobRef job;
};

}  // namespace wavetank::opencl
