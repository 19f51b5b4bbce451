#include "runtime/shutdown.h"

#include <atomic>
#include <chrono>
#include <cstdlib>

#include "report/sink.h"
#include "runtime/backend.h"
#include "runtime/findings.h"
#include "runtime/forks.h"
#include "runtime/memory_checks.h"
#include "runtime/queue.h"
#include "runtime/runtime.h"
#include "runtime/stats.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

constexpr std::chrono::seconds kGrace{3};
constexpr std::chrono::milliseconds kBetweenLooks{100};

std::atomic<Runtime*> watched = nullptr;
bool gaveUp = false;

Runtime* ownRuntime() { return hasLostGpus() ? nullptr : watched.load(); }

// Runs after the destructors of the program and of every library that uses this one.
[[gnu::destructor]] void finishRun() {
  letWorkFinish();
  if (Runtime* runtime = ownRuntime()) finishMemoryChecks(runtime->memory());
  if (Runtime* runtime = ownRuntime(); runtime && runtime->stats()) printMessage(runtime->stats()->table());
  applyExitStatus();
}

}  // namespace

void letWorkFinish() {
  Runtime* runtime = ownRuntime();
  if (!runtime) return;
  const auto now = std::chrono::steady_clock::now;
  auto deadline = now() + kGrace;
  // Time spent on making a kernel's code does not count.
  const auto finishes = [&](const Point& point) {
    while (!point.queue->waitUntil(point.count, now() + kBetweenLooks)) {
      if (runtime->backend().isCompiling()) deadline = now() + kGrace;
      if (now() >= deadline) return false;
    }
    return true;
  };
  for (uint32_t device = 0; device < runtime->deviceCount(); ++device) {
    for (const Point& point : runtime->device(device).unfinishedWork()) {
      if (gaveUp || point.queue->isRunningHere() || finishes(point)) continue;
      gaveUp = true;
      printMessage("warning: the program exited without waiting for its GPU work, which is left unfinished");
    }
  }
}

void watchForExit(Runtime& runtime) {
  report::startProcess();
  watched = &runtime;
  std::atexit(letWorkFinish);
}

}  // namespace wavetank::runtime
