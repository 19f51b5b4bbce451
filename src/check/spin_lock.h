#pragma once

#include <atomic>
#include <thread>

namespace wavetank::check {

// For a few dozen instructions' work. Zeroed memory is an open lock.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 0; held_.load(std::memory_order_relaxed); spins++) {
        if (spins > kSpinsBeforeYield) std::this_thread::yield();
      }
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  static constexpr int kSpinsBeforeYield = 2000;
  std::atomic<bool> held_;
};

}  // namespace wavetank::check
