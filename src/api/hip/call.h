// The frame around every entry point: it turns exceptions into HIP's codes and keeps the last error.
#pragma once

#include <exception>
#include <string_view>
#include <type_traits>

#include "api/entry_point.h"
#include "api/hip/abi.h"
#include "api/hip/rules.h"
#include "runtime/call_checks.h"
#include "runtime/timeline.h"
#include "support/sanitizer.h"

// Each entry point also needs a row in exports.def.
#define HIP_API extern "C" [[gnu::visibility("default")]]
#define HIP_CXX_API [[gnu::visibility("default")]]

namespace wavetank::hip {

// It has no destructor, so it is still there for calls from static destructors.
struct ThreadState {
  hipError_t lastError = hipSuccess;   // for hipGetLastError
  hipError_t lastResult = hipSuccess;  // of the last call, whatever the ABI
  uint32_t device = 0;
  const char* call = "";  // the entry point that is running
};
inline constinit thread_local ThreadState thisThread;

// Ends the running call with that code.
[[noreturn]] void fail(hipError_t status);

// The same, with a message, for where AMD's runtime would crash or its code would not tell the cause.
[[noreturn]] void fail(hipError_t status, std::string_view why);

// The same, with a reason that only `check` gives.
[[noreturn]] void reject(hipError_t status, std::string_view reason, std::string_view hint = {});

// The same, after a closer finding than invalid-call, or for a failure that is none.
[[noreturn]] void failSilently(hipError_t status);

// For a null pointer to GPU memory.
[[noreturn]] void rejectNull();

// Null if there is no such error.
const char* nameOf(hipError_t status);

// For findings about the running call.
inline runtime::CallChecks checks() { return runtime::CallChecks(thisThread.call); }

// Reports what wavetank lacks, and ends the call.
[[noreturn]] void failUnsupported(std::string_view feature);

inline void expect(bool holds, hipError_t otherwise = hipErrorInvalidValue) {
  if (!holds) [[unlikely]]
    fail(otherwise);
}

// What a pointer argument refers to. It must not be null.
template <class T>
T& required(T* pointer) {
  expect(pointer != nullptr);
  return *pointer;
}

inline hipError_t remember(ThreadState& thread, hipError_t status) {
  if (kRules.successClearsError || (status != hipSuccess && status != hipErrorNotReady))
    thread.lastError = status;
  return thread.lastResult = status;
}

// These two make the invalid-call finding, if one is due.
void noteFailure(hipError_t status);
hipError_t statusOf(const std::exception& error);

// Runs the body of an entry point, which returns a code, or nothing for success.
template <class Body>
hipError_t call(const Body& body, EntryPoint entry = __builtin_FUNCTION()) {
  ThreadState& thread = thisThread;
  thread.call = entry.name;
  if (runtime::hasLostGpus()) [[unlikely]]
    return remember(thread, entry.succeedsWithoutGpus() ? hipSuccess : hipErrorNotInitialized);
  const HiddenFromSanitizer hidden;
  const runtime::TimelineSlice slice(entry.name);
  hipError_t status = hipSuccess;
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
      body();
    } else {
      status = body();
      if (status != hipSuccess) noteFailure(status);
    }
  } catch (const std::exception& error) {
    status = statusOf(error);
  }
  return remember(thread, status);
}

// For a call with which programs ask whether a pointer is known. A code that the body returns is no finding.
template <class Body>
hipError_t probe(const Body& body, const char* name = __builtin_FUNCTION()) {
  hipError_t answer = hipSuccess;
  const hipError_t status = call([&] { answer = body(); }, name);
  return answer == hipSuccess ? status : remember(thisThread, answer);
}

}  // namespace wavetank::hip
