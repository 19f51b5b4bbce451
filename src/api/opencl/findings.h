// Findings about things that only OpenCL has. Each is about the running call, and does nothing under `run`.
#pragma once

#include <cstddef>
#include <string_view>

#include "report/trace.h"

namespace wavetank::opencl {

struct Released {
  std::string_view noun;  // "a buffer"
  report::TraceRef createdAt = nullptr;
  report::TraceRef releasedAt = nullptr;
};

void reportUseOf(const Released& object);
void reportReleaseOf(const Released& object);

class Buffer;
void reportOverrun(const Buffer& buffer, size_t offset, size_t bytes);

// The call waits for a user event that nobody is left to set. Ends the run.
[[noreturn]] void stopAtEndlessWait(report::TraceRef eventCreatedAt);

}  // namespace wavetank::opencl
