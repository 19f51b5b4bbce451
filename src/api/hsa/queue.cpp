#include "api/hsa/queue.h"

#include <fmt/core.h>

#include <cstdlib>

#include "api/hsa/service.h"
#include "api/hsa/system.h"
#include "runtime/host_wait.h"
#include "support/error.h"

namespace wavetank::hsa {
namespace {

std::string queueName(const Ring& ring, const runtime::Device& device) {
  std::string name = fmt::format("queue {}", ring.descriptor().hsa_queue.id + 1);
  return core().deviceCount() > 1 ? fmt::format("{} of GPU {}", name, device.index()) : name;
}

}  // namespace

// A packet that has been submitted.
class Processor::Flight final : public Completion {
 public:
  Flight(std::shared_ptr<Processor> processor, uint64_t index, SignalRef completion)
      : Completion(std::move(completion)), processor_(std::move(processor)), index_(index) {}

  bool starts(const runtime::Point& command) override {
    if (processor_->isStopped_) return false;
    processor_->ring_->started(index_, command);
    return true;
  }

 private:
  const std::shared_ptr<Processor> processor_;
  const uint64_t index_;
};

Processor::Processor(std::shared_ptr<Ring> ring, runtime::Device& device, ErrorCallback callback)
    : ring_(std::move(ring)),
      device_(device),
      callback_(std::move(callback)),
      name_(queueName(*ring_, device)),
      lanes_(device, {name_, check::QueueInfo::Kind::Aql, device.index()}) {}

std::shared_ptr<Processor> Processor::start(std::shared_ptr<Ring> ring, runtime::Device& device,
                                            ErrorCallback callback) {
  auto processor = std::make_shared<Processor>(std::move(ring), device, std::move(callback));
  processor->doorbell_ = Signal::create(-1, [weak = std::weak_ptr(processor)](int64_t index) {
    if (const auto self = weak.lock(); self && index >= 0) self->ring(index);
  });
  processor->ring_->descriptor().hsa_queue.doorbell_signal = processor->doorbell_->handle();
  return processor;
}

void Processor::ring(uint64_t index) {
  const runtime::TimelineSlice slice(runningCall);
  const report::TraceRef trace = runtime::traceOfCall();
  runtime::hostWillSubmit();
  const std::lock_guard lock(mutex_);
  // Some producers ring with the write index, which is one too many and does no harm.
  if (index > ring_->readIndex() + ring_->descriptor().hsa_queue.size && !hasFailed_)
    return fail(
        HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
        fmt::format("the doorbell is rung for packet {}, whose slot is still in use; wait until the read "
                    "index leaves room",
                    index));
  rung_ = std::max(rung_, index + 1);
  if (trace && index > next_) rungBy_[index] = trace;
  if (index == next_) rungBy_.erase(index);
  process(trace);
}

void Processor::lookAtDoorbell() {
  const std::lock_guard lock(mutex_);
  rung_ = std::max<uint64_t>(rung_, doorbell_->state().peek() + 1);
  if (next_ >= rung_ || !ring_->packetAt(next_)) return;
  // Its producer may be just about to ring, and should then be the one to be named.
  if (std::exchange(overlooked_, next_) == next_) process(nullptr);
}

void Processor::process(report::TraceRef trace) {
  for (; next_ < rung_ && !isStopped_ && !hasFailed_; ++next_) {
    const std::optional<RawPacket> raw = ring_->packetAt(next_);
    if (!raw) return;
    try {
      Packet packet = decodePacket(*raw, device_);
      const auto ringer = rungBy_.extract(next_);
      packet.command.trace = ringer ? ringer.mapped() : trace;
      submit(std::move(packet));
    } catch (const MalformedPacket& error) {
      return fail(error.status, fmt::format("packet {} is malformed: {}", next_, error.what()));
    } catch (const std::exception& error) {
      return fail(statusOf(error), fmt::format("packet {} cannot be run", next_));
    }
  }
}

void Processor::submit(Packet packet) {
  if (packet.hasBarrierBit) {
    if (std::vector<runtime::Point> ends = lanes_.ends(); !ends.empty()) followed_ = std::move(ends);
    lanes_.passBarrier();
  }
  runtime::Command& command = packet.command;
  command.after = followed_;
  command.isLandmark = !packet.hasBarrierBit;
  if (!isBeneathHip()) command.fences = &packet.fences;
  if (command.gate) {
    if (gates_.size() == gates_.capacity())
      std::erase_if(gates_, [](const auto& gate) { return gate.expired(); });
    gates_.push_back(command.gate);
  }

  runtime::Queue& lane = lanes_.choose(command.after);
  ring_->taken();
  const runtime::Point end =
      Completion::submit(std::make_shared<Flight>(shared_from_this(), next_, std::move(packet.completion)),
                         std::move(command), lane);
  ring_->submitted(next_, end);
  if (packet.holdsQueue) followed_.assign(1, end);
}

void Processor::fail(hsa_status_t status, std::string_view why) {
  hasFailed_ = true;
  const std::string message = fmt::format("{} stops with {}: {}", name_, nameOfStatus(status), why);
  if (!checks().isOn()) printMessage("error: " + message);
  checks().invalidCall("", message, "the queue takes no more packets, and its callback is told");
  if (callback_) return global<Service>().post([callback = callback_, status] { callback(status); });
  printMessage(fmt::format("error: {} has no error callback, so the program is aborted", name_));
  flushOutput();
  std::abort();
}

void Processor::stop() {
  isStopped_ = true;
  const std::lock_guard lock(mutex_);
  for (const auto& weak : std::exchange(gates_, {}))
    if (const auto gate = weak.lock()) gate->cancel();
}

void lookAtDoorbells() {
  const CallScope scope("a doorbell");
  for (const auto& [address, queue] : global<Queues>().all())
    if (queue->processor) queue->processor->lookAtDoorbell();
}

}  // namespace wavetank::hsa
