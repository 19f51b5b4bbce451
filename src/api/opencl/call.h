// The frame around every entry point: it turns exceptions into OpenCL's codes.
#pragma once

#include <exception>
#include <string_view>
#include <type_traits>

#include "api/call_scope.h"
#include "api/entry_point.h"
#include "api/opencl/cl.h"
#include "runtime/timeline.h"
#include "support/sanitizer.h"

namespace wavetank::opencl {

// Ends the running call with that code. Under `check` this is an invalid-call.
[[noreturn]] void reject(cl_int status, std::string_view reason);

// The same, after a closer finding, or for a failure that correct programs provoke.
[[noreturn]] void failSilently(cl_int status);

// Reports what wavetank lacks, and ends the call.
[[noreturn]] void failUnsupported(std::string_view feature);

inline void expect(bool holds, cl_int otherwise, std::string_view reason) {
  if (!holds) [[unlikely]]
    reject(otherwise, reason);
}

cl_int statusOf(const std::exception& error);

// Runs the body of an entry point.
template <class Body>
cl_int call(const Body& body, EntryPoint entry = __builtin_FUNCTION()) {
  static_assert(std::is_void_v<std::invoke_result_t<Body>>);
  if (runtime::hasLostGpus()) [[unlikely]]
    return entry.succeedsWithoutGpus() ? CL_SUCCESS : CL_DEVICE_NOT_AVAILABLE;
  const CallScope scope(entry.name);
  const HiddenFromSanitizer hidden;
  const runtime::TimelineSlice slice(entry.name);
  try {
    body();
    return CL_SUCCESS;
  } catch (const std::exception& error) {
    return statusOf(error);
  }
}

// The same for one that returns a pointer, and its code through an argument.
template <class Body>
auto create(cl_int* status, const Body& body, const char* name = __builtin_FUNCTION()) {
  std::invoke_result_t<Body> made = nullptr;
  const cl_int code = call([&] { made = body(); }, name);
  if (status) *status = code;
  return made;
}

}  // namespace wavetank::opencl
