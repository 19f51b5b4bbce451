#include "api/hsa/ring.h"

#include <new>

#include "ir/ir.h"
#include "runtime/align.h"
#include "runtime/host_wait.h"

namespace wavetank::hsa {
namespace {

// Producers look at the read index once or twice for every packet. Only one that goes on is waiting for it.
constexpr uint32_t kLoadsOfAWait = 3;

runtime::AllocationRef allocateRing(uint32_t size) {
  runtime::AllocationRef pages = core().memory().allocateUnlisted(
      runtime::kPageSize + size * sizeof(RawPacket), runtime::Memory::Use::HostBuffer);
  if (!pages) throw std::bad_alloc();
  return pages;
}

}  // namespace

Ring::Ring(uint32_t size, uint32_t type, uint32_t features)
    : size_(size),
      pages_(allocateRing(size)),
      descriptor_(*new(runtime::pointerTo(pages_->base)) amd_queue_t{}) {
  static std::atomic<uint64_t> made = 0;
  descriptor_.hsa_queue.type = type;
  descriptor_.hsa_queue.features = features;
  descriptor_.hsa_queue.base_address = &slotFor(0);
  descriptor_.hsa_queue.size = size;
  descriptor_.hsa_queue.id = made++;
  descriptor_.group_segment_aperture_base_hi = ir::kLocalAperture;
  descriptor_.private_segment_aperture_base_hi = ir::kPrivateAperture;
  descriptor_.read_dispatch_id_field_base_byte_offset = offsetof(amd_queue_t, read_dispatch_id);
  descriptor_.queue_properties = AMD_QUEUE_PROPERTIES_IS_PTR64;
  for (uint32_t index = 0; index < size; ++index) slotFor(index).words[0] = HSA_PACKET_TYPE_INVALID;
}

RawPacket& Ring::slotFor(uint64_t index) const {
  return reinterpret_cast<RawPacket*>(pages_->base + runtime::kPageSize)[index % size_];
}

std::optional<RawPacket> Ring::packetAt(uint64_t index) const {
  if (index - readIndex() >= size_) return std::nullopt;
  RawPacket& slot = slotFor(index);
  const uint16_t header = std::atomic_ref(slot.words[0]).load(std::memory_order_acquire);
  if (static_cast<uint8_t>(header) == HSA_PACKET_TYPE_INVALID) return std::nullopt;
  sanitizer::publishStoreTo(&slot);  // another thread may use the slot again before this one has rung
  return slot;
}

void Ring::taken() {
  const std::lock_guard lock(mutex_);
  inUse_.emplace_back();
  loads_ = 0;
}

void Ring::submitted(uint64_t index, const runtime::Point& command) {
  const std::lock_guard lock(mutex_);
  if (index >= read_) inUse_[index - read_].command = command;
}

void Ring::started(uint64_t index, const runtime::Point& command) {
  const std::lock_guard lock(mutex_);
  inUse_[index - read_] = {command, true};
  for (; !inUse_.empty() && inUse_.front().hasStarted; inUse_.pop_front()) {
    if (command.work) unseen_.push_back(std::move(inUse_.front().command));
    if (unseen_.size() > 2 * size_t{size_}) unseen_.pop_front();
    std::atomic_ref(slotFor(read_).words[0]).store(HSA_PACKET_TYPE_INVALID, std::memory_order_relaxed);
    indexAt(descriptor_.read_dispatch_id) = ++read_;
  }
}

uint64_t Ring::hostLoadsReadIndex() {
  std::unique_lock lock(mutex_);
  loads_ = std::min(loads_ + 1, kLoadsOfAWait);
  const bool isWaiting = loads_ == kLoadsOfAWait;
  if (isWaiting && !inUse_.empty()) {
    const runtime::Point oldest = inUse_.front().command;
    lock.unlock();
    runtime::urge({&oldest, 1});
    lock.lock();
  }
  // So that no verdict depends on timing, a producer learns only what it needed to find room.
  const uint64_t wanted = indexAt(descriptor_.write_dispatch_id) + 1;
  runtime::Point seen;
  for (; !unseen_.empty() && (isWaiting || read_ - unseen_.size() + size_ <= wanted); unseen_.pop_front())
    seen = std::move(unseen_.front());
  const uint64_t read = read_;
  lock.unlock();
  runtime::hostHasSeenStart(seen);
  return read;
}

}  // namespace wavetank::hsa
