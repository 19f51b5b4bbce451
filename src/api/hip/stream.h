// HIP's streams: the core's queues, with the null stream's rules on top.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "api/hip/abi.h"
#include "api/hip/branches.h"
#include "api/hip/rules.h"
#include "runtime/any_order.h"
#include "runtime/command.h"
#include "runtime/host_wait.h"
#include "runtime/queue.h"

namespace wavetank::hip {

class Context;
class Stream;

// Work on the null stream waits for all earlier work on blocking streams, and theirs for it. This keeps
// what each side has yet to wait for, so that idle streams cost nothing.
struct ImplicitOrder {
  std::mutex mutex;
  std::vector<std::shared_ptr<Stream>> usedSinceNull;
};

// Takes a stream's commands in place of its queue.
class Recorder {
 public:
  virtual ~Recorder() = default;
  // `blocks` is set if the call would have waited for the command. It may fail the call.
  virtual void record(Stream& stream, runtime::Command command, bool blocks) = 0;
};

// The action, with the name and the trace of the running call.
runtime::Command commandOfThisCall(runtime::Action action);

// Safe to use from many threads.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  enum class Kind : uint8_t { Null, Blocking, NonBlocking };
  enum class Wait : bool { No, Yes };

  struct Settings {
    Kind kind = Kind::Blocking;
    int priority = 0;
    std::vector<uint32_t> computeUnitMask{};  // empty for all
  };

  Stream(Context& context, Settings settings);

  Context& context() const { return context_; }
  const Settings& settings() const { return settings_; }
  uint64_t id() const { return id_; }
  // It is only remembered.
  std::atomic<hipSynchronizationPolicy>& waitPolicy() { return waitPolicy_; }

  runtime::Point submit(runtime::Action action, runtime::Point after = {});
  runtime::Point submit(runtime::Command command);

  // For copies and fills. `wait` is the form of the call; the kinds of memory decide what it comes to.
  void transfer(runtime::Action action, Wait wait);

  // One operation of the stream, inside which only the steps' own edges give an order. Returns their ends.
  std::vector<runtime::Point> launch(std::span<const Step> steps);

  // While there is one, `submit` and `transfer` hand it their commands, and `submit` returns no point.
  void setRecorder(std::shared_ptr<Recorder> recorder);
  std::shared_ptr<Recorder> recorder() const;

  bool isIdle();
  void synchronize();
  void finishOwnWork(runtime::HostWait wait = runtime::HostWait::Promised);

 private:
  std::unique_lock<std::mutex> addImplicitOrder(runtime::Command& command);
  void forgetIdleStreams();
  std::vector<runtime::Point> promisedWork();
  std::vector<runtime::Point> unpromisedWork();
  runtime::Point enqueue(runtime::Command command);

  Context& context_;
  const Settings settings_;
  const uint64_t id_;
  std::atomic<hipSynchronizationPolicy> waitPolicy_ = hipSyncPolicyAuto;
  const std::shared_ptr<runtime::Queue> queue_;
  const std::string name_;
  Branches branches_;
  runtime::AnyOrder anyOrder_;

  std::atomic<bool> isRecorded_ = false;
  mutable std::mutex recorderMutex_;
  std::shared_ptr<Recorder> recorder_;

  // Guarded by the ImplicitOrder.
  uint64_t nullCommandsSeen_ = 0;
  bool usedSinceNull_ = false;
};

using StreamRef = std::shared_ptr<Stream>;

// Null and hipStreamPerThread stand for streams of the current device. A stale handle fails the call,
// from HIP 6 on with the code that is given.
StreamRef streamFor(hipStream_t handle, hipError_t stale = hipErrorContextIsDestroyed);

// hipStreamLegacy names the null stream even where null itself means the thread's own.
inline bool isNullStream(hipStream_t handle) {
  return !handle || (since(6) && reinterpret_cast<uintptr_t>(handle) == hipStreamLegacy);
}

// What a handle means to the `_spt` calls, for which null is the thread's own stream.
inline hipStream_t perThread(hipStream_t handle = nullptr) {
  return handle ? handle : reinterpret_cast<hipStream_t>(hipStreamPerThread);
}

// The answer to a query. A program that polls gives way to the work that it waits for.
hipError_t pollResult(bool ready);

hipStream_t createStream(Stream::Settings settings);
void destroyStream(hipStream_t handle);
void destroyStreamsOf(const Context& context);

}  // namespace wavetank::hip
