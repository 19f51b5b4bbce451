#include "runtime/progress.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <utility>

#include "runtime/host_wait.h"
#include "runtime/queue.h"
#include "runtime/runtime.h"
#include "runtime/scheduler.h"
#include "runtime/sharing.h"

namespace wavetank::runtime {
namespace {

using namespace std::chrono_literals;

constexpr auto kBetweenLooks = 10ms;
constexpr auto kStillness = 200ms;
constexpr auto kStillnessWithThreads = 10s;

std::atomic<uint32_t> blockedThreads = 0;
std::atomic<uint32_t> actingThreads = 0;
std::atomic<uint64_t> changes = 1;  // whenever a stuck command moves

// A number that changes whenever a command is submitted or finishes. Nothing if one could still act.
std::optional<uint64_t> standstill() {
  if (blockedThreads == 0 || actingThreads != 0 || isAnyMemoryShared()) return std::nullopt;
  if (const Scheduler* scheduler = Scheduler::get(); scheduler && scheduler->hasReadyWork())
    return std::nullopt;
  uint64_t state = changes;
  Runtime& runtime = Runtime::get();
  for (uint32_t device = 0; device < runtime.deviceCount(); ++device) {
    for (const Point& end : runtime.device(device).unfinishedWork()) {
      if (end.queue->canAct()) return std::nullopt;
      state = state * 31 + end.count + end.queue->finished();
    }
  }
  return state;
}

bool wereAllStuckAfter(std::chrono::steady_clock::time_point time) {
  Runtime& runtime = Runtime::get();
  for (uint32_t device = 0; device < runtime.deviceCount(); ++device) {
    for (const Point& end : runtime.device(device).unfinishedWork()) {
      const Progress& progress = end.queue->progress();
      if (progress.isStuck() && !progress.wasStuckAfter(time)) return false;
    }
  }
  return true;
}

struct ProgramThreads {
  uint32_t count = 0;
  bool anyIsRunning = false;
};

ProgramThreads programThreads() {
  ProgramThreads threads;
  const std::string self = std::to_string(::syscall(SYS_gettid));
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    std::string status;  // "id (name) state ..."
    std::getline(std::ifstream(task.path() / "stat"), status);
    const size_t state = status.rfind(") ");
    if (state == std::string::npos || status.find("(wavetank-") != std::string::npos) continue;
    ++threads.count;
    // This thread only runs to look.
    if (task.path().filename() == self) continue;
    threads.anyIsRunning |= status[state + 2] == 'R' || status[state + 2] == 'D';
  }
  return threads;
}

}  // namespace

bool isHostAlone() {
  Runtime& runtime = Runtime::get();
  for (uint32_t device = 0; device < runtime.deviceCount(); ++device)
    if (!runtime.device(device).unfinishedWork().empty()) return false;
  return programThreads().count == 1;
}

Progress* Progress::here() {
  Queue* queue = Queue::runningHere();
  return queue ? &queue->progress() : nullptr;
}

void Progress::mayBeWaiting() {
  if (Scheduler* scheduler = Scheduler::get()) scheduler->noteWaiting(queue_);
}

bool Progress::isHopeless() {
  isStuck_ = true;
  mayBeWaiting();
  const std::lock_guard lock(mutex_);
  askedBefore_ = std::exchange(askedLast_, std::chrono::steady_clock::now());
  return stillness_.hasLasted();
}

bool Stillness::hasLasted() {
  const auto now = std::chrono::steady_clock::now();
  if (now < nextLook_) return false;
  nextLook_ = now + kBetweenLooks;

  const std::optional<uint64_t> state = standstill();
  if (!state || *state != stateSeen_) stillSince_ = now;
  stateSeen_ = state.value_or(0);
  // A command that moves during this look no longer counts as stuck, so the state is taken again after it.
  if (now - stillSince_ < kStillness || !wereAllStuckAfter(stillSince_) || standstill() != state)
    return false;
  const ProgramThreads threads = programThreads();
  if (threads.anyIsRunning) stillSince_ = now;
  const bool allAreBlocked = threads.count != 0 && threads.count <= blockedThreads;
  return now - stillSince_ >= (allAreBlocked ? kStillness : kStillnessWithThreads);
}

void Progress::moved() {
  if (isStuck_.load(std::memory_order_relaxed) && isStuck_.exchange(false)) ++changes;
}

BlockedHost::BlockedHost() { ++blockedThreads; }

BlockedHost::~BlockedHost() { --blockedThreads; }

ActingHost::ActingHost() { ++actingThreads; }

ActingHost::~ActingHost() {
  ++changes;
  --actingThreads;
}

}  // namespace wavetank::runtime
