// Every operation is sequentially consistent, whatever order its name asks for.
#include <functional>
#include <optional>

#include "api/hsa/agents.h"
#include "api/hsa/service.h"
#include "api/hsa/signals.h"

namespace wavetank::hsa {
namespace {

using runtime::SignalWait;

struct SignalGroup {
  std::vector<hsa_signal_t> signals;
};
using SignalGroups = Handles<SignalGroup, HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP>;

void createSignal(int64_t value, uint32_t count, const hsa_agent_t* consumers, hsa_signal_t* signal) {
  expectAgents(consumers, count);
  hsa_signal_t& made = required(signal);
  made = Signal::create(value)->handle();
}

// With a timeout of a day, a program means never to give up.
SignalWait::Deadline deadlineAfter(uint64_t ticks) {
  const std::chrono::nanoseconds timeout(std::min<uint64_t>(ticks, INT64_MAX));
  return timeout >= std::chrono::hours(24) ? SignalWait::Deadline::max()
                                           : std::chrono::steady_clock::now() + timeout;
}

std::optional<SignalWait::Passed> waitForAny(std::span<const hsa_signal_t> signals,
                                             const hsa_signal_condition_t* conditions, const int64_t* values,
                                             uint64_t timeout) {
  const runtime::TimelineSlice slice(runningCall);
  std::vector<runtime::SignalTest> tests;
  tests.reserve(signals.size());
  for (size_t i = 0; i < signals.size(); ++i)
    tests.push_back(signalOf(signals[i])->test(conditions[i], values[i]));
  return SignalWait(std::move(tests), SignalWait::Needs::Any).holdHost(deadlineAfter(timeout), runningCall);
}

int64_t waitFor(hsa_signal_t signal, hsa_signal_condition_t condition, int64_t value, uint64_t timeout) {
  const auto passed = waitForAny({&signal, 1}, &condition, &value, timeout);
  return passed ? passed->value : signalOf(signal)->state().load();
}

void waitInGroup(hsa_signal_group_t handle, const hsa_signal_condition_t* conditions, const int64_t* values,
                 hsa_signal_t* signal, int64_t* value) {
  const auto group = global<SignalGroups>().get(handle.handle);
  expect(conditions && values && signal && value, "an argument is null");
  const SignalWait::Passed passed =
      waitForAny(group->signals, conditions, values, UINT64_MAX).value_or(SignalWait::Passed{});
  *signal = group->signals[passed.test];
  *value = passed.value;
}

// Unsigned, so that it wraps.
template <class Operation>
void combine(hsa_signal_t signal, uint64_t operand) {
  sanitizer::publish();
  signalOf(signal)->state().change(
      [&](uint64_t old) { return static_cast<int64_t>(Operation()(old, operand)); });
}

int64_t replace(hsa_signal_t handle, std::optional<int64_t> expected, int64_t value) {
  const SignalRef signal = signalOf(handle);
  sanitizer::publish();
  const int64_t found =
      signal->state().change([&](int64_t old) { return expected.value_or(old) == old ? value : old; });
  signal->state().load();  // the host has now seen what the old value came after
  return found;
}

}  // namespace
}  // namespace wavetank::hsa

using namespace wavetank;
using namespace wavetank::hsa;

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                               const hsa_agent_t* consumers, hsa_signal_t* signal) {
  return call([&] { createSignal(initial_value, num_consumers, consumers, signal); });
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                                   const hsa_agent_t* consumers, uint64_t /*attributes*/,
                                   hsa_signal_t* signal) {
  return call([&] { createSignal(initial_value, num_consumers, consumers, signal); });
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  return call(
      [&] {
        expect(signal.handle != 0, "the handle is 0");
        Signal::destroy(signal);
      },
      givingUp());
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal, volatile hsa_signal_value_t** value_ptr) {
  return call([&] { required(value_ptr) = signalOf(signal)->word(); });
}

#define LOAD_AND_WAIT(order)                                                                          \
  hsa_signal_value_t hsa_signal_load_##order(hsa_signal_t signal) {                                   \
    return operate([&] { return signalOf(signal)->state().load(); });                                 \
  }                                                                                                   \
  hsa_signal_value_t hsa_signal_wait_##order(hsa_signal_t signal, hsa_signal_condition_t condition,   \
                                             hsa_signal_value_t compare_value, uint64_t timeout_hint, \
                                             hsa_wait_state_t /*wait_state_hint*/) {                  \
    return operate([&] { return waitFor(signal, condition, compare_value, timeout_hint); });          \
  }
LOAD_AND_WAIT(relaxed)
LOAD_AND_WAIT(acquire)
LOAD_AND_WAIT(scacquire)

#define STORE(name)                                          \
  void name(hsa_signal_t signal, hsa_signal_value_t value) { \
    operate([&] { signalOf(signal)->store(value); });        \
  }
STORE(hsa_signal_store_relaxed)
STORE(hsa_signal_store_release)
STORE(hsa_signal_store_screlease)
STORE(hsa_signal_silent_store_relaxed)
STORE(hsa_signal_silent_store_screlease)

#define COMBINE(name, operation)                                \
  void name(hsa_signal_t signal, hsa_signal_value_t value) {    \
    operate([&] { combine<std::operation<>>(signal, value); }); \
  }
#define UPDATES(order)                                                                            \
  COMBINE(hsa_signal_add_##order, plus)                                                           \
  COMBINE(hsa_signal_subtract_##order, minus)                                                     \
  COMBINE(hsa_signal_and_##order, bit_and)                                                        \
  COMBINE(hsa_signal_or_##order, bit_or)                                                          \
  COMBINE(hsa_signal_xor_##order, bit_xor)                                                        \
  hsa_signal_value_t hsa_signal_exchange_##order(hsa_signal_t signal, hsa_signal_value_t value) { \
    return operate([&] { return replace(signal, std::nullopt, value); });                         \
  }                                                                                               \
  hsa_signal_value_t hsa_signal_cas_##order(hsa_signal_t signal, hsa_signal_value_t expected,     \
                                            hsa_signal_value_t value) {                           \
    return operate([&] { return replace(signal, expected, value); });                             \
  }
UPDATES(relaxed)
UPDATES(acquire)
UPDATES(scacquire)
UPDATES(release)
UPDATES(screlease)
UPDATES(acq_rel)
UPDATES(scacq_screl)

uint32_t hsa_amd_signal_wait_any(uint32_t signal_count, hsa_signal_t* signals, hsa_signal_condition_t* conds,
                                 hsa_signal_value_t* values, uint64_t timeout_hint,
                                 hsa_wait_state_t /*wait_hint*/, hsa_signal_value_t* satisfying_value) {
  const auto passed =
      operate([&] { return waitForAny({signals, signal_count}, conds, values, timeout_hint); });
  if (passed && satisfying_value) *satisfying_value = passed->value;
  return passed ? passed->test : UINT32_MAX;
}

hsa_status_t hsa_signal_group_create(uint32_t num_signals, const hsa_signal_t* signals,
                                     uint32_t num_consumers, const hsa_agent_t* consumers,
                                     hsa_signal_group_t* signal_group) {
  return call([&] {
    expect(num_signals != 0 && signals && num_consumers != 0, "there are no signals, or no consumers");
    expectAgents(consumers, num_consumers);
    auto group = std::make_shared<SignalGroup>(SignalGroup{{signals, signals + num_signals}});
    for (const hsa_signal_t signal : group->signals) signalOf(signal);
    hsa_signal_group_t& made = required(signal_group);
    made = {global<SignalGroups>().add(std::move(group))};
  });
}

hsa_status_t hsa_signal_group_destroy(hsa_signal_group_t signal_group) {
  return call([&] { global<SignalGroups>().remove(signal_group.handle); }, givingUp());
}

hsa_status_t hsa_signal_group_wait_any_scacquire(hsa_signal_group_t signal_group,
                                                 const hsa_signal_condition_t* conditions,
                                                 const hsa_signal_value_t* compare_values,
                                                 hsa_wait_state_t /*wait_state_hint*/, hsa_signal_t* signal,
                                                 hsa_signal_value_t* value) {
  return call([&] { waitInGroup(signal_group, conditions, compare_values, signal, value); });
}

hsa_status_t hsa_signal_group_wait_any_relaxed(hsa_signal_group_t signal_group,
                                               const hsa_signal_condition_t* conditions,
                                               const hsa_signal_value_t* compare_values,
                                               hsa_wait_state_t /*wait_state_hint*/, hsa_signal_t* signal,
                                               hsa_signal_value_t* value) {
  return call([&] { waitInGroup(signal_group, conditions, compare_values, signal, value); });
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t cond,
                                          hsa_signal_value_t value, hsa_amd_signal_handler handler,
                                          void* arg) {
  return call([&] {
    expect(handler != nullptr, "the handler is null");
    global<Service>().addHandler(signalOf(signal)->test(cond, value),
                                 [=](int64_t found) { return handler(found, arg); });
  });
}

hsa_status_t hsa_amd_async_function(void (*callback)(void* arg), void* arg) {
  return call([&] {
    expect(callback != nullptr, "the callback is null");
    global<Service>().post([=] { callback(arg); });
  });
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* time) {
  return call([&] {
    gpuOf(agent);
    required(time) = signalOf(signal)->times();
  });
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t* time) {
  return call([&] {
    const auto [start, end] = signalOf(signal)->times();
    required(time) = {start, end};
  });
}

// Times are always kept.
hsa_status_t hsa_amd_profiling_async_copy_enable(bool /*enable*/) {
  return call([] {});
}
