// Shows who waits for whom, once waits for signals can never end.
#pragma once

#include "check/order/work.h"
#include "runtime/signal.h"

namespace wavetank::runtime {

// Lists a wait for as long as it lasts.
class StuckWait {
 public:
  StuckWait(SignalWait& wait, check::Origin host) : StuckWait(wait, host, nullptr) {}
  StuckWait(SignalWait& wait, const check::WorkRef& gate) : StuckWait(wait, gate->origin, gate) {}
  ~StuckWait();
  StuckWait(const StuckWait&) = delete;
  StuckWait& operator=(const StuckWait&) = delete;

  SignalWait& wait() const { return wait_; }
  const check::Origin& origin() const { return origin_; }
  const check::WorkRef& gate() const { return gate_; }  // null for the host

 private:
  StuckWait(SignalWait& wait, check::Origin origin, check::WorkRef gate);

  SignalWait& wait_;
  const check::Origin origin_;
  const check::WorkRef gate_;
};

// Reports a deadlock, and ends the run. The caller's own wait is listed.
[[noreturn]] void stopAtStuckWaits();

}  // namespace wavetank::runtime
