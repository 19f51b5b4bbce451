// The frame around every entry point: it turns exceptions into HSA's codes.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>
#include <string_view>
#include <type_traits>
#include <utility>

#include "api/call_scope.h"
#include "api/entry_point.h"
#include "runtime/runtime.h"
#include "runtime/timeline.h"
#include "support/global.h"
#include "support/sanitizer.h"

// A definition of anything that AMD's headers declare is thereby exported.
#pragma GCC visibility push(default)
#include <amd_hsa_queue.h>
#include <amd_hsa_signal.h>
#include <hsa.h>
#include <hsa_ext_amd.h>
#include <hsa_ven_amd_loader.h>
#pragma GCC visibility pop

// For the entry points that are newer than those headers may be.
#define HSA_NEWER_API extern "C" [[gnu::visibility("default")]]

namespace wavetank::hsa {

inline runtime::Runtime& core() { return runtime::Runtime::get(); }

// AMD's own codes are in an enumeration of their own, hence the plain number.
struct Failure : std::exception {
  explicit Failure(uint32_t code) : status(static_cast<hsa_status_t>(code)) {}
  hsa_status_t status;
};

// Ends the running call with that code. Under `check` this is an invalid-call.
[[noreturn]] void reject(uint32_t status, std::string_view reason);
// The same with a message under `run` too, for where the code would not tell the cause.
[[noreturn]] void rejectLoudly(uint32_t status, std::string_view reason);
// Reports what wavetank lacks, and ends the call.
[[noreturn]] void failUnsupported(std::string_view feature);
// Programs probe for the attributes of later releases, so this is no finding.
[[noreturn]] void failUnknownAttribute();

inline void expect(bool holds, std::string_view reason, uint32_t status = HSA_STATUS_ERROR_INVALID_ARGUMENT) {
  if (!holds) [[unlikely]]
    reject(status, reason);
}

// What a pointer argument refers to.
template <class T>
T& required(T* pointer) {
  expect(pointer != nullptr, "an argument is null");
  return *pointer;
}

bool isInitialized();
// "HSA_STATUS_ERROR", and the same with its meaning. Null for no code of HSA's.
const char* nameOfStatus(uint32_t status);
const char* textOfStatus(uint32_t status);
hsa_status_t statusOf(const std::exception& error);

// Runs the body of an entry point, which returns a code, or nothing for success.
template <class Body>
hsa_status_t call(const Body& body, EntryPoint entry = __builtin_FUNCTION()) {
  if (!isInitialized()) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  if (runtime::hasLostGpus()) [[unlikely]]
    return entry.succeedsWithoutGpus() ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
  const CallScope scope(entry.name);
  const HiddenFromSanitizer hidden;
  const runtime::TimelineSlice slice(entry.name);
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
      body();
      return HSA_STATUS_SUCCESS;
    } else {
      return body();
    }
  } catch (const std::exception& error) {
    return statusOf(error);
  }
}

// For an entry point that has no code to return. After a failure it gives zero.
template <class Body>
auto operate(const Body& body, const char* name = __builtin_FUNCTION()) {
  const CallScope scope(name);
  const HiddenFromSanitizer hidden;
  try {
    return body();
  } catch (const std::exception& error) {
    statusOf(error);
    return std::invoke_result_t<Body>();
  }
}

// Stops at the first code that is not a success.
template <class Items, class Callback, class... Before>
hsa_status_t iterate(const Items& items, Callback* callback, void* data, Before... before) {
  expect(callback != nullptr, "the callback is null");
  for (const auto& item : items)
    if (const hsa_status_t status = callback(before..., item, data); status != HSA_STATUS_SUCCESS)
      return status;
  return HSA_STATUS_SUCCESS;
}

// Where the value of an attribute goes. Its type is always spelt out, since that is the ABI.
class Answer {
 public:
  explicit Answer(void* place) : place_(place) {
    expect(place != nullptr, "the place for the value is null");
  }

  template <class T>
  void as(std::type_identity_t<T> value) const {
    std::memcpy(place_, static_cast<const void*>(&value), sizeof value);
  }
  // Into exactly that many bytes, padded with zeros.
  void text(std::string_view text, size_t bytes) const {
    std::memset(place_, 0, bytes);
    std::copy_n(text.begin(), std::min(text.size(), bytes), static_cast<char*>(place_));
  }

 private:
  void* place_;
};

}  // namespace wavetank::hsa
