// A stand-in for NVIDIA's driver that is as strict, and as late, as its documentation allows: the host cannot
// touch card memory, and a stream gets on only while something waits for it.
//
// MOCK_CUDA_VERSION, _CARDS, _CAPABILITY, _SHARED and _MEMORY_MIB describe it. MOCK_CUDA_FAIL names a call
// that fails, and MOCK_CUDA_LOG a file that gets a line for each call.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "cuda/abi.h"

namespace wavetank::cuda {

struct Stream {
  std::deque<std::function<void()>> pending;
  uint64_t done = 0;

  uint64_t end() const { return done + pending.size(); }
  void runTo(uint64_t count);
};

struct Function {
  size_t parameterBytes = 0;
  unsigned mostSharedBytes = 48 * 1024;
};

extern "C" {
#define CALL(name, suffix, ...) [[gnu::visibility("default")]] Result name##suffix(__VA_ARGS__);
#include "cuda/calls.def"
#undef CALL
}

namespace mock {

uint64_t setting(const char* variable, uint64_t usual);
void log(const std::string& line);

// A kernel has failed, and so will every later call.
void crash(Result result);

// Runs the body of a call that needs a context, under the driver's one lock.
Result serve(std::string_view call, const std::function<Result()>& body);
// The same, for a body that cannot fail by itself.
Result accept(std::string_view call, const std::function<void()>& body);

// Null unless all the bytes are of that kind.
std::byte* cardBytes(Address start, size_t bytes);
std::byte* pinnedBytes(Address start, size_t bytes);

}  // namespace mock
}  // namespace wavetank::cuda
