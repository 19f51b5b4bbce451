#include "runtime/forks.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <array>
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

bool succeedsWithoutGpus(std::string_view call) {
  constexpr std::array kGivingUp{"Free",  "Destroy",  "Release",     "Unregister", "Unload",
                                 "_free", "_destroy", "_deregister", "_unlock",    "_shut_down"};
  const auto isInName = [&](const char* word) { return call.find(word) != call.npos; };
  if (std::ranges::any_of(kGivingUp, isInName)) return true;
  if (static std::atomic<bool> isTold = false; !isTold.exchange(true)) {
    printMessage(fmt::format(
        "error: {}: this process was forked from one that had used the GPU; fork earlier, or exec after it",
        call));
  }
  return false;
}

}  // namespace wavetank::runtime
