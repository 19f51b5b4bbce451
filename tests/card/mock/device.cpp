// The card, its context, streams and events.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "card/mock/mock.h"

namespace wavetank::cuda {

struct Context {};

struct Event {
  bool isTimed = false;
  Stream* stream = nullptr;
  uint64_t count = 0;
  std::shared_ptr<std::chrono::steady_clock::time_point> time{};
};

namespace {

constexpr auto kInvalidContext = static_cast<Result>(201);
constexpr auto kInvalidHandle = static_cast<Result>(400);
constexpr auto kUnknown = static_cast<Result>(999);

Context primary;
thread_local Context* current = nullptr;
Result crashed = Result::Success;
std::mutex driverLock;

// Each query lets one more command run.
Result poll(Stream& stream, uint64_t count) {
  if (stream.done >= count) return Result::Success;
  stream.runTo(stream.done + 1);
  return Result::NotReady;
}

}  // namespace

void Stream::runTo(uint64_t count) {
  for (; done < count && crashed == Result::Success; ++done, pending.pop_front()) pending.front()();
}

uint64_t mock::setting(const char* variable, uint64_t usual) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::strtoull(value, nullptr, 10) : usual;
}

void mock::log(const std::string& line) {
  if (const char* file = std::getenv("MOCK_CUDA_LOG")) std::ofstream(file, std::ios::app) << line << '\n';
}

void mock::crash(Result result) { crashed = result; }

Result mock::serve(std::string_view call, const std::function<Result()>& body) {
  const std::lock_guard lock(driverLock);
  log(std::string(call));
  if (current == nullptr) return kInvalidContext;
  if (const char* failing = std::getenv("MOCK_CUDA_FAIL"); failing != nullptr && call == failing)
    return kUnknown;
  const Result result = crashed == Result::Success ? body() : crashed;
  return crashed == Result::Success ? result : crashed;
}

Result mock::accept(std::string_view call, const std::function<void()>& body) {
  return serve(call, [&] {
    body();
    return Result::Success;
  });
}

using mock::accept;
using mock::serve;
using mock::setting;

Result cuDriverGetVersion(int* version) {
  *version = static_cast<int>(setting("MOCK_CUDA_VERSION", 13000));
  return Result::Success;
}

Result cuGetErrorName(Result result, const char** name) {
  *name = result == Result::IllegalAddress ? "CUDA_ERROR_ILLEGAL_ADDRESS"
          : result == kUnknown             ? "CUDA_ERROR_UNKNOWN"
                                           : nullptr;
  return *name != nullptr ? Result::Success : Result::InvalidValue;
}

Result cuInit(unsigned /*flags*/) {
  return setting("MOCK_CUDA_CARDS", 1) == 0 ? Result::NoDevice : Result::Success;
}

Result cuDeviceGetCount(int* count) {
  *count = static_cast<int>(setting("MOCK_CUDA_CARDS", 1));
  return Result::Success;
}

Result cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return Result::Success;
}

Result cuDeviceGetName(char* name, int capacity, int /*device*/) {
  std::snprintf(name, capacity, "Mock Card");
  return Result::Success;
}

Result cuDeviceGetAttribute(int* value, DeviceAttribute attribute, int /*device*/) {
  const auto capability = static_cast<int>(setting("MOCK_CUDA_CAPABILITY", 90));
  switch (attribute) {
    case DeviceAttribute::Multiprocessors: *value = 4; break;
    case DeviceAttribute::ThreadsPerMultiprocessor: *value = 2048; break;
    case DeviceAttribute::CapabilityMajor: *value = capability / 10; break;
    case DeviceAttribute::CapabilityMinor: *value = capability % 10; break;
    case DeviceAttribute::SharedBytesByOptIn:
      *value = static_cast<int>(setting("MOCK_CUDA_SHARED", 232448));
      break;
    case DeviceAttribute::VirtualMemory: *value = 1; break;
  }
  return Result::Success;
}

Result cuDevicePrimaryCtxRetain(Context** context, int /*device*/) {
  *context = &primary;
  return Result::Success;
}

Result cuCtxSetCurrent(Context* context) {
  current = context;
  return Result::Success;
}

Result cuStreamCreate(Stream** stream, unsigned /*flags*/) {
  return accept("cuStreamCreate", [&] { *stream = new Stream; });
}

// Events may still name it.
Result cuStreamDestroy_v2(Stream* stream) {
  return accept("cuStreamDestroy", [&] { stream->runTo(stream->end()); });
}

Result cuStreamQuery(Stream* stream) {
  return serve("cuStreamQuery", [&] { return poll(*stream, stream->end()); });
}

Result cuStreamSynchronize(Stream* stream) {
  return accept("cuStreamSynchronize", [&] { stream->runTo(stream->end()); });
}

Result cuStreamWaitEvent(Stream* stream, Event* event, unsigned /*flags*/) {
  return accept("cuStreamWaitEvent", [&] {
    stream->pending.emplace_back([record = *event] { record.stream->runTo(record.count); });
  });
}

Result cuEventCreate(Event** event, unsigned flags) {
  return accept("cuEventCreate", [&] { *event = new Event{.isTimed = (flags & kEventDisableTiming) == 0}; });
}

Result cuEventRecord(Event* event, Stream* stream) {
  return accept("cuEventRecord", [&] {
    event->time = std::make_shared<std::chrono::steady_clock::time_point>();
    stream->pending.emplace_back([time = event->time] { *time = std::chrono::steady_clock::now(); });
    event->stream = stream;
    event->count = stream->end();
  });
}

Result cuEventQuery(Event* event) {
  return serve("cuEventQuery", [&] { return poll(*event->stream, event->count); });
}

Result cuEventSynchronize(Event* event) {
  return accept("cuEventSynchronize", [&] { event->stream->runTo(event->count); });
}

Result cuEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return serve("cuEventElapsedTime", [&] {
    for (const Event* event : {start, end}) {
      if (!event->isTimed || event->stream == nullptr) return kInvalidHandle;
      if (event->stream->done < event->count) return Result::NotReady;
    }
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    return Result::Success;
  });
}

}  // namespace wavetank::cuda
