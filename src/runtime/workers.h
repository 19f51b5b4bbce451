// Threads for the runtime's own work, and brief spinning before a thread sleeps.
#pragma once

#include <immintrin.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <functional>

#include "runtime/export.h"

namespace wavetank::runtime {

// Runs the job at once on a thread of its own: an idle one, or else a new one. Such a thread has a large
// stack and the default floating-point environment, and leaves asynchronous signals to the program.
WAVETANK_EXPORT void runOnWorker(std::function<void()> job);

// Leave to spin. It is refused unless another CPU is left for the thread that is awaited.
class SpinPermit {
 public:
  SpinPermit();
  ~SpinPermit();
  SpinPermit(const SpinPermit&) = delete;
  SpinPermit& operator=(const SpinPermit&) = delete;

  explicit operator bool() const { return granted_; }

 private:
  bool granted_;
};

// The CPU on which a thread that others wait for was last seen.
class LastCpu {
 public:
  void note() {
    if (!isHere()) cpu_.store(sched_getcpu(), std::memory_order_relaxed);
  }
  bool isHere() const { return cpu_.load(std::memory_order_relaxed) == sched_getcpu(); }

 private:
  std::atomic<int> cpu_ = -1;
};

// Whether `ready` came true within about the time that sleeping and being woken would cost. On a busy
// machine the awaited thread may share this one's CPU, and then spinning would only keep it from running.
template <class Predicate>
bool spinUntil(Predicate ready, const LastCpu& awaited = {}) {
  constexpr std::chrono::microseconds kSpinTime{50};
  if (ready()) return true;
  const SpinPermit permit;
  if (!permit) return false;
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!ready()) {
    if (awaited.isHere() || std::chrono::steady_clock::now() > deadline) return false;
    _mm_pause();
  }
  return true;
}

}  // namespace wavetank::runtime
