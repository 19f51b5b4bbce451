#include "runtime/device.h"

#include "runtime/hostcall.h"
#include "runtime/queue.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

constexpr size_t kHeapBytes = size_t{128} << 10;

}  // namespace

Device::Device(uint32_t index, const GpuModel& model, Memory& memory)
    : index_(index), model_(model), memory_(memory) {}

Device::~Device() = default;

std::shared_ptr<Queue> Device::createQueue() {
  auto queue = std::make_shared<Queue>(*this);
  const std::lock_guard lock(mutex_);
  if (queues_.size() == queues_.capacity()) {
    std::erase_if(queues_, [](const auto& known) { return known.expired(); });
    queues_.reserve(2 * queues_.size());
  }
  queues_.push_back(queue);
  return queue;
}

std::vector<Point> Device::unfinishedWork() {
  std::vector<Point> points;
  const std::lock_guard lock(mutex_);
  std::erase_if(queues_, [&](const auto& known) {
    const std::shared_ptr<Queue> queue = known.lock();
    if (queue && !queue->isIdle()) points.push_back(queue->end());
    return !queue;
  });
  return points;
}

void Device::synchronize() { waitForAll(unfinishedWork()); }

uintptr_t Device::heap() {
  const std::lock_guard lock(mutex_);
  if (!heap_) heap_ = memory_.allocateUnlisted(kHeapBytes);
  if (!heap_) throw Error("no memory is left for the device heap");
  return heap_->base;
}

Hostcalls& Device::hostcalls() {
  std::call_once(hostcallsMade_, [this] { hostcalls_ = std::make_unique<Hostcalls>(memory_, index_); });
  return *hostcalls_;
}

}  // namespace wavetank::runtime
