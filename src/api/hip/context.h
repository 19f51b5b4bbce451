// What HIP keeps for each device. A HIP context is only another name for a device.
#pragma once

#include <atomic>
#include <cstdint>

#include "api/hip/abi.h"
#include "api/hip/stream.h"
#include "runtime/device.h"
#include "runtime/runtime.h"

namespace wavetank::hip {

// Safe to use from many threads.
class Context {
 public:
  explicit Context(runtime::Device& device);

  runtime::Device& device() const { return device_; }
  uint32_t index() const { return device_.index(); }
  const StreamRef& nullStream() const { return nullStream_; }
  ImplicitOrder& implicitOrder() { return implicitOrder_; }

  unsigned flags() const { return flags_; }
  void setFlags(unsigned flags) { flags_ = flags; }

  // Whether this device may use the peer's memory. Returns whether that changed.
  bool setPeerAccess(const Context& peer, bool enabled);

  // Waits for the device, then drops its streams and the program's allocations on it.
  void reset();

 private:
  runtime::Device& device_;
  ImplicitOrder implicitOrder_;
  const StreamRef nullStream_;
  std::atomic<unsigned> flags_ = 0;
};

int deviceCount();
inline bool isDevice(int device) { return device >= 0 && device < deviceCount(); }

// Fails the call with `invalid` if there is no such device.
Context& contextFor(int device, hipError_t invalid = hipErrorInvalidDevice);
Context& currentContext();
inline hipCtx_t handleOf(Context& context) { return reinterpret_cast<hipCtx_t>(&context); }

// Fails the call if the location is no device.
int deviceAt(const hipMemLocation& location);

inline runtime::Memory& memory() { return runtime::Runtime::get().memory(); }
inline const runtime::GpuModel& gpu() { return runtime::Runtime::get().gpu(); }

}  // namespace wavetank::hip
