// The host's side of the calls that waves make while they run: printf, assert and the heap's memory.
// A wave takes a packet from the free stack, pushes it on the ready stack, rings the doorbell, and spins
// until the host clears the packet's ready bit.
//
// Across PCIe, the host's and a card's atomic updates of one word are not atomic together. So only waves
// change the stacks: the ready one just grows, and the host walks down it as far as the top that it saw last.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runtime/memory.h"

namespace wavetank::runtime {

class Hostcalls {
 public:
  // `residentWaves` is as in Backend::Traits.
  Hostcalls(Memory& memory, uint32_t device, uint32_t residentWaves);

  uintptr_t bufferAddress() const { return pages_->base; }

  // Answers every packet that is ready, and says whether there was one. Safe to call from many threads.
  bool serve();

 private:
  using Slot = std::array<uint64_t, 8>;  // one lane's request, and then its reply

  void serveLane(uint32_t service, Slot& slot);
  void servePrintf(Slot& slot);
  void serveMemory(Slot& slot);

  Memory& memory_;
  const uint32_t device_;
  const uint64_t packets_;
  AllocationRef pages_;

  std::mutex mutex_;
  uint64_t lastTop_ = 0;
  std::unordered_map<uint64_t, std::vector<uint64_t>> openMessages_;
  uint64_t lastMessage_ = 0;
  bool printed_ = false;
};

}  // namespace wavetank::runtime
