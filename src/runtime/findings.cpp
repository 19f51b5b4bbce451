#include "runtime/findings.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace wavetank::runtime {
namespace {

void onCrash(int number) {
  if (const std::optional<int> status = report::failureStatus()) std::_Exit(*status);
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
  report::emitUnsupported({{"call", report::hostTrace()}}, {.message = std::string(message)});
  if (!report::isSupervised()) catchCrashes();
}

void stopUnsupported(std::string_view message, const std::vector<report::Place>& places) {
  report::emitUnsupported(places, {.message = std::string(message)});
  report::endRun();
}

void applyExitStatus() {
  const std::optional<int> status = report::failureStatus();
  if (!status) return;
  std::fflush(nullptr);
  _exit(*status);
}

}  // namespace wavetank::runtime
