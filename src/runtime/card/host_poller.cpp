#include "runtime/card/host_poller.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "runtime/hostcall.h"
#include "runtime/workers.h"

namespace wavetank::runtime {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kRunning = 1;
constexpr uint64_t kUser = 2;

constexpr auto kShortestNap = 10us;
constexpr auto kLongestNap = 500us;
// So that a loop of launches and waits need not start it again each time.
constexpr auto kLinger = 100ms;

}  // namespace

std::shared_ptr<void> HostPoller::poll(Hostcalls& hostcalls) {
  state_ += kUser;
  if ((state_.fetch_or(kRunning) & kRunning) == 0) runOnWorker([this, &hostcalls] { run(hostcalls); });
  return {this, [this](void* /*self*/) { state_ -= kUser; }};
}

void HostPoller::run(Hostcalls& hostcalls) {
  auto lastUsed = std::chrono::steady_clock::now();
  for (auto nap = kShortestNap;; nap = std::min(2 * nap, kLongestNap)) {
    // One call is usually followed by more.
    if (hostcalls.serve()) {
      while (spinUntil([&] { return hostcalls.serve(); })) continue;
      nap = kShortestNap;
    }
    std::this_thread::sleep_for(nap);
    const auto now = std::chrono::steady_clock::now();
    if (state_ != kRunning) lastUsed = now;
    if (uint64_t unused = kRunning; now - lastUsed > kLinger && state_.compare_exchange_strong(unused, 0))
      return;
  }
}

}  // namespace wavetank::runtime
