#include "api/hsa/signals.h"

#include <fmt/core.h>

#include <deque>

#include "api/hsa/system.h"
#include "runtime/align.h"
#include "runtime/host_wait.h"
#include "runtime/queue.h"

namespace wavetank::hsa {

struct SignalSlot {
  amd_signal_t shared;
  int64_t doorbell;  // a doorbell's value field points here
  uint64_t mailbox;  // a kernel interrupts the host only for a signal that has one
};

namespace {

// The slot that has been free longest is used first, so that a stale handle is usually recognised.
class SignalSlots {
 public:
  SignalSlot& take() {
    constexpr size_t kPerBlock = 1024;
    const std::lock_guard lock(mutex_);
    if (free_.size() < kPerBlock / 2) {
      const runtime::AllocationRef& block = blocks_.emplace_back(
          core().memory().allocateUnlisted(kPerBlock * sizeof(SignalSlot), runtime::Memory::Use::HostBuffer));
      if (!block) throw std::bad_alloc();
      for (SignalSlot& slot : std::span(reinterpret_cast<SignalSlot*>(block->base), kPerBlock))
        free_.push_back(&slot);
    }
    SignalSlot& slot = *free_.front();
    free_.pop_front();
    return slot;
  }

  void giveBack(SignalSlot& slot) {
    const std::lock_guard lock(mutex_);
    free_.push_back(&slot);
  }

 private:
  std::mutex mutex_;
  std::vector<runtime::AllocationRef> blocks_;
  std::deque<SignalSlot*> free_;
};

// Returns the word that holds its value.
int64_t& prepare(SignalSlot& slot, int64_t value, bool isDoorbell) {
  slot = {};
  slot.shared.kind = isDoorbell ? AMD_SIGNAL_KIND_DOORBELL : AMD_SIGNAL_KIND_USER;
  slot.shared.event_mailbox_ptr = runtime::addressOf(&slot.mailbox);
  if (isDoorbell) slot.shared.hardware_doorbell_ptr = reinterpret_cast<uint64_t*>(&slot.doorbell);
  return (isDoorbell ? slot.doorbell : const_cast<int64_t&>(slot.shared.value)) = value;
}

std::string nextSignalName(bool isDoorbell) {
  static std::atomic<uint64_t> made = 0;
  return isDoorbell ? "a doorbell" : fmt::format("signal {}", ++made);
}

}  // namespace

Signal::Signal(int64_t value, Doorbell doorbell)
    : slot_(global<SignalSlots>().take()),
      doorbell_(std::move(doorbell)),
      state_(prepare(slot_, value, doorbell_ != nullptr), nextSignalName(doorbell_ != nullptr),
             runtime::traceOfCall()) {}

Signal::~Signal() { global<SignalSlots>().giveBack(slot_); }

SignalRef Signal::create(int64_t value, Doorbell doorbell) {
  auto signal = std::make_shared<Signal>(value, std::move(doorbell));
  global<Signals>().add(signal, signal->handle().handle);
  return signal;
}

void Signal::destroy(hsa_signal_t handle) { global<Signals>().remove(handle.handle)->state_.retire(); }

hsa_signal_t Signal::handle() const { return {runtime::addressOf(&slot_.shared)}; }

volatile int64_t* Signal::word() const { return doorbell_ ? &slot_.doorbell : &slot_.shared.value; }

runtime::SignalTest Signal::test(uint32_t condition, int64_t value) {
  using Condition = runtime::SignalTest::Condition;
  // In the order of hsa_signal_condition_t.
  constexpr std::array kConditions{Condition::Equal, Condition::NotEqual, Condition::Less,
                                   Condition::AtLeast};
  if (condition >= kConditions.size())
    rejectLoudly(HSA_STATUS_ERROR_INVALID_ARGUMENT, "there is no such condition");
  return {{shared_from_this(), &state_}, kConditions[condition], value};
}

void Signal::store(int64_t value) {
  sanitizer::publish();
  if (!doorbell_) return state_.store(value);
  doorbell_(value);
}

void Signal::complete(const runtime::Point& command, const runtime::Timing& timing) {
  std::atomic_ref(slot_.shared.start_ts) = ticksAt(timing.start);
  std::atomic_ref(slot_.shared.end_ts) = ticksAt(timing.end);
  state_.complete(command);
}

hsa_amd_profiling_dispatch_time_t Signal::times() const {
  return {std::atomic_ref(slot_.shared.start_ts), std::atomic_ref(slot_.shared.end_ts)};
}

runtime::Point Completion::submit(std::shared_ptr<Completion> self, runtime::Command command,
                                  runtime::Queue& queue) {
  const SignalRef signal = self->signal_;
  if (signal) command.timing = self->timing_ = std::make_shared<runtime::Timing>();
  command.observer = std::move(self);
  runtime::Point end = queue.submit(std::move(command));
  if (signal) signal->state().expect(end);
  return end;
}

void Completion::ended(const runtime::Point& command) {
  if (signal_) signal_->complete(command, *timing_);
}

}  // namespace wavetank::hsa
