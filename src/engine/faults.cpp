#include "engine/faults.h"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <mutex>

#include "support/error.h"
#include "support/sanitizer.h"

// glibc's other name for `sigaction`, which no sanitizer takes over. ThreadSanitizer would run our handlers
// inside its own, and there object to each allocation.
extern "C" int __sigaction(int number, const struct sigaction* action, struct sigaction* previous) noexcept;

namespace wavetank::engine {
namespace {

struct Catcher {
  sigjmp_buf landing;
  const volatile bool* armed;
  Fault* caught;
};

// This model never allocates, which matters in a signal handler.
[[gnu::tls_model("initial-exec")]] thread_local Catcher* catcher = nullptr;

// Each installation has a handler of its own, which passes on to the one that it displaced. With a single
// one, a program's handler that passes on to ours would make a cycle.
constexpr size_t kInstallations = 8;
using Handler = void (*)(int, siginfo_t*, void*);
std::array<struct sigaction, kInstallations> displacedSegv;
std::array<struct sigaction, kInstallations> displacedBus;

std::array<std::atomic<FaultFilter>, 4> filters;

void passOn(const struct sigaction& action, int number, siginfo_t* info, void* context) {
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    __sigaction(number, &action, nullptr);
    // A real fault comes again by itself.
    if (info->si_code <= 0) raise(number);
    return;
  }
  sigset_t blocked = action.sa_mask;
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  if ((action.sa_flags & SA_RESETHAND) != 0) signal(number, SIG_DFL);
  if ((action.sa_flags & SA_SIGINFO) != 0)
    action.sa_sigaction(number, info, context);
  else
    action.sa_handler(number);
}

bool isFilteredOut(const siginfo_t& info, ucontext_t& context, bool isHost) {
  const HiddenFromSanitizer hidden;
  return std::ranges::any_of(
      filters, [&](FaultFilter filter) { return filter != nullptr && filter(info, context, isHost); });
}

template <size_t installation>
void onFault(int number, siginfo_t* info, void* context) {
  const bool isHost = catcher == nullptr || !*catcher->armed;
  if (isFilteredOut(*info, *static_cast<ucontext_t*>(context), isHost)) return;
  if (isHost || info->si_code <= 0) {
    passOn((number == SIGSEGV ? displacedSegv : displacedBus)[installation], number, info, context);
    return;
  }
  constexpr greg_t kWriteBit = 2;
  const auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  Fault& caught = *catcher->caught;
  if (info->si_code != SI_KERNEL) {
    caught.address = reinterpret_cast<uint64_t>(info->si_addr);
    caught.isWrite = (registers[REG_ERR] & kWriteBit) != 0;
  }
  siglongjmp(catcher->landing, 1);
}

constexpr std::array<Handler, kInstallations> kHandlers{onFault<0>, onFault<1>, onFault<2>, onFault<3>,
                                                        onFault<4>, onFault<5>, onFault<6>, onFault<7>};

bool isOurs(const struct sigaction& action) {
  return std::ranges::find(kHandlers, action.sa_sigaction) != kHandlers.end();
}

void install(int number, std::array<struct sigaction, kInstallations>& displaced, size_t& used) {
  struct sigaction present{};
  __sigaction(number, nullptr, &present);
  if (isOurs(present)) return;
  // A program that keeps setting the same handler uses up no more of ours.
  size_t installation = 0;
  while (installation < used && displaced.at(installation).sa_sigaction != present.sa_sigaction)
    installation++;
  if (installation == kInstallations) return;
  used = std::max(used, installation + 1);
  displaced.at(installation) = present;
  struct sigaction ours{};
  ours.sa_sigaction = kHandlers.at(installation);
  ours.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  __sigaction(number, &ours, nullptr);
}

}  // namespace

void addFaultFilter(FaultFilter filter) {
  for (std::atomic<FaultFilter>& slot : filters) {
    FaultFilter present = nullptr;
    if (slot.compare_exchange_strong(present, filter) || present == filter) return;
  }
  internalError("there are too many fault filters");
}

void installFaultHandlers() {
  struct sigaction present{};
  __sigaction(SIGSEGV, nullptr, &present);
  if (isOurs(present)) return;
  static std::mutex mutex;
  static size_t usedSegv = 0;
  static size_t usedBus = 0;
  const std::lock_guard lock(mutex);
  install(SIGBUS, displacedBus, usedBus);
  install(SIGSEGV, displacedSegv, usedSegv);
}

std::optional<Fault> catchFaults(const volatile bool& armed, const std::function<void()>& work) {
  Fault caught;
  Catcher here{{}, &armed, &caught};
  struct Scope {
    ~Scope() { catcher = nullptr; }
  } const scope;
  catcher = &here;
  if (sigsetjmp(here.landing, 0) != 0) {
    std::fesetenv(FE_DFL_ENV);  // compiled code had no chance to
    return caught;
  }
  work();
  return std::nullopt;
}

void raisePrivateFault(uint32_t address) {
  catcher->caught->kind = Fault::Kind::PrivateMemory;
  catcher->caught->address = address;
  siglongjmp(catcher->landing, 1);
}

}  // namespace wavetank::engine
