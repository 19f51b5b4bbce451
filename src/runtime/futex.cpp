#include "runtime/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

namespace wavetank::runtime {

bool sleepOn(const std::atomic<uint32_t>& word, uint32_t seen,
             std::chrono::steady_clock::time_point deadline) {
  constexpr int64_t kSecond = 1'000'000'000;
  const int64_t nanoseconds = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
  const timespec until{.tv_sec = nanoseconds / kSecond, .tv_nsec = nanoseconds % kSecond};
  const bool forever = deadline == std::chrono::steady_clock::time_point::max();
  return syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, seen, forever ? nullptr : &until, nullptr,
                 FUTEX_BITSET_MATCH_ANY) == 0 ||
         errno != ETIMEDOUT;
}

void wakeAll(const std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX); }

}  // namespace wavetank::runtime
