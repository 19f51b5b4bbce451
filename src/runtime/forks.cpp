#include "runtime/forks.h"

#include <fmt/core.h>
#include <pthread.h>

#include <atomic>

#include "support/error.h"

namespace wavetank::runtime {
namespace {

std::atomic<bool> isUsed = false;
bool isLost = false;  // set only while the process has one thread
const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { isLost = isUsed; });

}  // namespace

void noteGpuUse() {
  if (!isUsed) isUsed = true;
}

bool hasLostGpus() { return isLost; }

void explainLostGpus(std::string_view call) {
  static std::atomic<bool> isTold = false;
  if (isTold.exchange(true)) return;
  printMessage(fmt::format(
      "error: {}: this process was forked from one that had used the GPU; fork earlier, or exec after it",
      call));
}

}  // namespace wavetank::runtime
