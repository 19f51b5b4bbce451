// The running call of an API whose callbacks make calls from within calls.
#pragma once

#include <utility>

#include "runtime/call_checks.h"
#include "runtime/host_wait.h"

namespace wavetank {

// Each library has its own.
inline constinit thread_local const char* runningCall = "";

class CallScope {
 public:
  explicit CallScope(const char* name) : outer_(std::exchange(runningCall, name)) {}
  ~CallScope() { runningCall = outer_; }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

 private:
  const char* outer_;
};

inline runtime::CallChecks checks() { return runtime::CallChecks(runningCall); }

inline runtime::Command commandOfThisCall(runtime::Action action) {
  return {.call = runningCall, .action = std::move(action), .trace = runtime::traceOfCall()};
}

}  // namespace wavetank
