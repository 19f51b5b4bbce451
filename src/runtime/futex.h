// Sleeping on a word. A condition variable would add a system call to each wake, and std::atomic's own
// waits have no deadline.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace wavetank::runtime {

// Sleeps if the word still holds `seen`, and may wake for no reason. False once the deadline has passed.
bool sleepOn(const std::atomic<uint32_t>& word, uint32_t seen,
             std::chrono::steady_clock::time_point deadline);

void wakeAll(const std::atomic<uint32_t>& word);

}  // namespace wavetank::runtime
