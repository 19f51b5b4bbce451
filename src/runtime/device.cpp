#include "runtime/device.h"

#include "runtime/hostcall.h"
#include "runtime/queue.h"
#include "runtime/runtime.h"
#include "runtime/visible_devices.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

constexpr size_t kHeapBytes = size_t{128} << 10;

}  // namespace

Device::Device(uint32_t index, uint32_t slot, const GpuModel& model, Memory& memory)
    : index_(index), slot_(slot), model_(model), memory_(memory) {}

Device::~Device() = default;

std::string Device::uniqueId() const { return uniqueIdOf(slot_); }

std::shared_ptr<Queue> Device::createQueue() {
  auto queue = std::make_shared<Queue>(*this);
  const std::lock_guard lock(mutex_);
  if (queues_.size() == queues_.capacity()) {
    dropAbandonedQueues();
    std::erase_if(queues_, [](const auto& known) { return known.expired(); });
    queues_.reserve(2 * queues_.size());
  }
  queues_.push_back(queue);
  if (queue->isPipelined()) pipelined_.push_back(queue);
  return queue;
}

void Device::dropAbandonedQueues() {
  std::erase_if(pipelined_, [](const auto& queue) { return queue.use_count() == 1 && queue->isIdle(); });
}

std::vector<Point> Device::unfinishedWork() {
  std::vector<Point> points;
  const std::lock_guard lock(mutex_);
  dropAbandonedQueues();
  std::erase_if(queues_, [&](const auto& known) {
    const std::shared_ptr<Queue> queue = known.lock();
    if (queue && !queue->isIdle()) points.push_back(queue->end());
    return !queue;
  });
  return points;
}

void Device::synchronize() { waitForAll(unfinishedWork()); }

uintptr_t Device::heap() {
  std::call_once(heapMade_, [this] {
    heap_ = memory_.allocateUnlisted(kHeapBytes);
    if (!heap_) throw Error("no memory is left for the device heap");
    memory_.storage().initialize({heap_->base, kHeapBytes}, [](std::span<std::byte> /*zeros*/) {});
  });
  return heap_->base;
}

Hostcalls& Device::hostcalls() {
  std::call_once(hostcallsMade_, [this] {
    hostcalls_ =
        std::make_unique<Hostcalls>(memory_, index_, Runtime::get().backend().traits().residentWaves);
  });
  return *hostcalls_;
}

}  // namespace wavetank::runtime
