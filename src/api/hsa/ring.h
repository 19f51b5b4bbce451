// What a queue shares with the program: its descriptor, with the two indices, and its packets.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "api/hsa/call.h"

namespace wavetank::hsa {

struct alignas(64) RawPacket {
  std::array<uint16_t, 32> words;
};

// A slot is free again once its packet has started, as on a GPU. Safe to use from many threads.
class Ring {
 public:
  Ring(uint32_t size, uint32_t type, uint32_t features);

  amd_queue_t& descriptor() const { return descriptor_; }
  uint64_t readIndex() const { return indexAt(descriptor_.read_dispatch_id); }
  static std::atomic_ref<uint64_t> indexAt(volatile uint64_t& field) {
    return std::atomic_ref(const_cast<uint64_t&>(field));
  }

  // Nothing until the program has made its header valid.
  std::optional<RawPacket> packetAt(uint64_t index) const;

  // For each packet: the first of these two comes in order of the indices, and the others in any.
  void taken();
  void submitted(uint64_t index, const runtime::Point& command);
  void started(uint64_t index, const runtime::Point& command);

  // The same as `readIndex`, but the host is known to have seen it.
  uint64_t hostLoadsReadIndex();

 private:
  struct Slot {
    runtime::Point command;
    bool hasStarted = false;
  };

  RawPacket& slotFor(uint64_t index) const;

  const uint32_t size_;
  const runtime::AllocationRef pages_;
  amd_queue_t& descriptor_;

  std::mutex mutex_;
  uint64_t read_ = 0;
  std::deque<Slot> inUse_;  // from `read_` on
  // Under `check`: the packets just before `read_` whose start the host is not known to have seen.
  std::deque<runtime::Point> unseen_;
  uint32_t loads_ = 0;  // since the last packet
};

}  // namespace wavetank::hsa
