// Whether a running command is only waiting for memory to change, and whether anybody is left to change it.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

#include "runtime/export.h"

namespace wavetank::runtime {

class Queue;

// Not safe for many threads.
class Stillness {
 public:
  // Call it again and again. It is true once no command can run, the host is blocked in a wait, and that has
  // lasted for a moment (for some seconds, if the program has other threads that could still act).
  bool hasLasted();

 private:
  uint64_t stateSeen_ = 0;
  std::chrono::steady_clock::time_point stillSince_;
  std::chrono::steady_clock::time_point nextLook_;
};

// Of the command that a queue is running. Safe to use from many threads.
class Progress {
 public:
  explicit Progress(Queue& queue) : queue_(queue) {}

  // That of the command which this thread is running, or null. It may be handed to other threads.
  static Progress* here();

  // The command may be waiting for another, so a schedule must not hold the others back for it.
  void mayBeWaiting();

  // Call it again and again while the command can do nothing until memory changes. See Stillness.
  bool isHopeless();
  // The command has got further after all.
  void moved();

  bool isStuck() const { return isStuck_; }
  // A command that has been released may take long to call `moved`. This is true only if it has since looked
  // at memory afresh, and found itself stuck again.
  bool wasStuckAfter(std::chrono::steady_clock::time_point time) const { return askedBefore_.load() >= time; }

 private:
  Queue& queue_;
  std::atomic<bool> isStuck_ = false;
  std::atomic<std::chrono::steady_clock::time_point> askedBefore_;  // the last time but one

  std::mutex mutex_;
  std::chrono::steady_clock::time_point askedLast_;
  Stillness stillness_;
};

// Marks a thread of the program as blocked until commands finish.
class BlockedHost {
 public:
  BlockedHost();
  ~BlockedHost();
  BlockedHost(const BlockedHost&) = delete;
  BlockedHost& operator=(const BlockedHost&) = delete;
};

// Marks a thread of the runtime's as running the program's code, which may yet do anything.
class WAVETANK_EXPORT ActingHost {
 public:
  ActingHost();
  ~ActingHost();
  ActingHost(const ActingHost&) = delete;
  ActingHost& operator=(const ActingHost&) = delete;
};

}  // namespace wavetank::runtime
