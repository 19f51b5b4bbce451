#include "runtime/signal_deadlock.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/sink.h"
#include "runtime/ordering.h"
#include "support/global.h"

namespace wavetank::runtime {
namespace {

struct StuckWaits {
  std::mutex mutex;
  std::vector<const StuckWait*> all;
};

// From a wait to the command that would end it, to the wait that holds that up, and so on.
class Chain {
 public:
  explicit Chain(std::span<const StuckWait* const> all) : all_(all) {
    // The same program gives the same finding, whichever thread came first.
    const auto rank = [](const StuckWait* wait) { return wait->gate() ? wait->gate()->id : 0; };
    for (const StuckWait* wait = *std::ranges::min_element(all, {}, rank); wait;) wait = follow(*wait);
  }

  void emit() {
    report::emit(report::Kind::Deadlock, places_, [&] { return details_; });
  }

 private:
  static std::string nameOf(const StuckWait& wait) {
    return wait.gate() ? wait.gate()->describe() : wait.origin().call;
  }

  void add(std::string_view role, report::TraceRef trace, std::string label) {
    places_.push_back({role, trace});
    details_.labels.push_back(std::move(label));
  }

  // Returns the next wait, or null at the chain's end.
  const StuckWait* follow(const StuckWait& wait) {
    if (const auto first = std::ranges::find(visited_, &wait); first != visited_.end()) {
      endInCycle({first, visited_.end()});
      return nullptr;
    }
    visited_.push_back(&wait);
    const std::vector<SignalTest> tests = wait.wait().unpassed();
    const auto isOwed = [](const SignalTest& test) { return !test.signal->expected().empty(); };
    const auto owed = std::ranges::find_if(tests, isOwed);
    const SignalTest* test = owed != tests.end() ? &*owed : tests.empty() ? nullptr : &tests.front();
    const std::string waits =
        fmt::format("{} waits for {}", nameOf(wait), test ? test->describe() : "any of no signals");
    add(wait.gate() ? "barrier" : "wait", wait.origin().trace, waits);
    if (owed == tests.end()) {
      endUnsignalled(waits, test);
      return nullptr;
    }

    const check::WorkRef owing = test->signal->expected().front().work;
    const check::WorkRef head = order().headBefore(owing);
    if (head != owing)
      add("launch", owing->origin.trace,
          fmt::format("{} would change {}, but comes after the next", owing->describe(),
                      test->signal->name()));
    const auto next = std::ranges::find(all_, head, &StuckWait::gate);
    if (next != all_.end()) return *next;
    add("launch", head->origin.trace, head->describe() + " never ends");
    details_.message =
        fmt::format("{}, but {} waits for memory that nothing can change", waits, head->describe());
    details_.kernel = head->kernel;
    details_.hint = "whatever it waits for must not come after it, or after the host's wait";
    return nullptr;
  }

  void endInCycle(std::span<const StuckWait* const> cycle) {
    std::vector<std::string> names;
    for (const StuckWait* wait : cycle) names.push_back(nameOf(*wait));
    details_.message =
        cycle.size() == 1
            ? names.front() + " waits for a signal that only a packet which it holds up would change"
            : fmt::format("packets wait for each other in a cycle: {}, and then the first again",
                          fmt::join(names, ", then "));
    details_.hint =
        "a barrier packet holds up every later packet of its queue; put the packet that it waits "
        "for before it, or on a queue that does not wait";
  }

  void endUnsignalled(const std::string& waits, const SignalTest* test) {
    if (test) add("call", test->signal->createdAt(), test->signal->name() + " is created");
    details_.message = waits + ", and nothing is left that could bring that about";
    details_.hint =
        "each packet or copy takes 1 from its completion signal; check the signal's first value, and that "
        "the "
        "packet has a valid header and its doorbell was rung";
  }

  const std::span<const StuckWait* const> all_;
  std::vector<const StuckWait*> visited_;
  std::vector<report::Place> places_;
  report::Details details_;
};

}  // namespace

StuckWait::StuckWait(SignalWait& wait, check::Origin origin, check::WorkRef gate)
    : wait_(wait), origin_(origin), gate_(std::move(gate)) {
  const std::lock_guard lock(global<StuckWaits>().mutex);
  global<StuckWaits>().all.push_back(this);
}

StuckWait::~StuckWait() {
  const std::lock_guard lock(global<StuckWaits>().mutex);
  std::erase(global<StuckWaits>().all, this);
}

void stopAtStuckWaits() {
  // It is kept, so that no other thread reports the same.
  global<StuckWaits>().mutex.lock();
  Chain(global<StuckWaits>().all).emit();
  report::endRun();
}

}  // namespace wavetank::runtime
