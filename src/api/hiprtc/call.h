// What hiprtc's entry points share: their codes, their handles, and the frame that keeps exceptions from C.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "clc/hip/build.h"
#include "support/global.h"

#define HIPRTC_API extern "C" [[gnu::visibility("default")]]

namespace wavetank::hiprtc {

// hiprtcResult. NOLINTNEXTLINE(performance-enum-size): the ABI's is an int
enum class Result : int {
  Success,
  OutOfMemory,
  ProgramCreationFailure,
  InvalidInput,
  InvalidProgram,
  InvalidOption,
  Compilation,
  BuiltinOperationFailure,
  NoNameExpressionsAfterCompilation,
  NoLoweredNamesBeforeCompilation,
  NameExpressionNotValid,
  InternalError,
  Linking = 100,
};

// Runs the body of an entry point.
Result call(const std::function<void()>& body);

// Ends the running call unless it holds.
void expect(bool holds, Result otherwise = Result::InvalidInput);

// What a pointer argument refers to. It must not be null.
template <class T>
T& required(T* pointer) {
  expect(pointer != nullptr);
  return *pointer;
}

// The GPU that is presented, and this library's release.
clc::hip::Target currentTarget();
const Options& currentOptions();

// Makes the finding for a crash, and tells of a missing compiler, since programs often leave the log unread.
void announce(const clc::Result& result);

// The live objects of one kind, so that a stale handle gives a code and no crash.
template <class Object, Result kIfUnknown>
class Handles {
 public:
  static Object* add(std::shared_ptr<Object> object) {
    const std::lock_guard lock(all().mutex_);
    return all().objects_.emplace(object.get(), std::move(object)).first->first;
  }

  static std::shared_ptr<Object> find(Object* handle) {
    const std::lock_guard lock(all().mutex_);
    const auto found = all().objects_.find(handle);
    expect(found != all().objects_.end(), kIfUnknown);
    return found->second;
  }

  static void remove(Object* handle) {
    const std::lock_guard lock(all().mutex_);
    expect(all().objects_.erase(handle) == 1, kIfUnknown);
  }

 private:
  static Handles& all() { return global<Handles>(); }

  std::mutex mutex_;
  std::unordered_map<Object*, std::shared_ptr<Object>> objects_;
};

}  // namespace wavetank::hiprtc
