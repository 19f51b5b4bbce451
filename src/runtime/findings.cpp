#include "runtime/findings.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <set>
#include <string>

#include "support/error.h"

namespace wavetank::runtime {
namespace {

// The process that had the finding. A child that it forks has its own status.
std::atomic<pid_t> failedProcess = 0;

void onCrash(int number) {
  if (failedProcess == getpid()) _exit(kExitErrorFinding);
  raise(number);
}

// Programs often abort or crash soon after a call fails. Their own handlers are left alone.
void catchCrashes() {
  for (const int number : {SIGABRT, SIGSEGV}) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = onCrash;
    action.sa_flags = SA_RESETHAND;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

void reportUnsupported(std::string_view message) {
  static std::mutex mutex;
  static auto* reported = new std::set<std::string>;  // calls may come from static destructors
  const std::lock_guard lock(mutex);
  failedProcess = getpid();
  if (!reported->emplace(message).second) return;
  catchCrashes();
  printMessage(fmt::format("error: unsupported: {}", message));
}

void stopUnsupported(std::string_view message) {
  fatal(fmt::format("unsupported: {}", message), kExitErrorFinding);
}

void applyExitStatus() {
  if (failedProcess != getpid()) return;
  std::fflush(nullptr);
  _exit(kExitErrorFinding);
}

}  // namespace wavetank::runtime
