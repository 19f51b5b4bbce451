// Whether a running command is only waiting for memory to change, and whether anybody is left to change it.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

namespace wavetank::runtime {

class Queue;

// Of the command that a queue is running. Safe to use from many threads.
class Progress {
 public:
  explicit Progress(Queue& queue) : queue_(queue) {}

  // That of the command which this thread is running, or null. It may be handed to other threads.
  static Progress* here();

  // The command may be waiting for another, so a schedule must not hold the others back for it.
  void mayBeWaiting();

  // Call it again and again while the command can do nothing until memory changes. It is true once no other
  // command can run either, the host is blocked in a wait, and that has lasted for a moment (for some
  // seconds, if the program has other threads that could still act).
  bool isHopeless();
  // The command has got further after all.
  void moved();

  bool isStuck() const { return isStuck_; }

 private:
  Queue& queue_;
  std::atomic<bool> isStuck_ = false;

  std::mutex mutex_;
  uint64_t stateSeen_ = 0;
  std::chrono::steady_clock::time_point stillSince_;
  std::chrono::steady_clock::time_point nextLook_;
};

// Marks a thread of the program as blocked until commands finish.
class BlockedHost {
 public:
  BlockedHost();
  ~BlockedHost();
  BlockedHost(const BlockedHost&) = delete;
  BlockedHost& operator=(const BlockedHost&) = delete;
};

}  // namespace wavetank::runtime
