#include "runtime/hostcall.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdio>
#include <utility>

#include "ir/ir.h"
#include "runtime/align.h"
#include "runtime/findings.h"
#include "runtime/printf_format.h"
#include "support/error.h"

namespace wavetank::runtime {
namespace {

// Waves never check for an empty free stack, so there are packets for a whole GPU of them, twice over.
constexpr uint64_t kLeastPackets = 8192;

constexpr uint32_t kPrintfService = 2;
constexpr uint32_t kMemoryService = 3;

struct PacketHeader {
  uint64_t next;
  uint64_t activeLanes;
  uint32_t service;
  std::atomic<uint32_t> control;  // bit 0: ready
};

using Payload = std::array<std::array<uint64_t, 8>, ir::kWaveSize>;

// amd_signal_t. A wave interrupts the host only if there is a mailbox.
struct alignas(64) Signal {
  int64_t kind;
  uint64_t value;
  uint64_t* mailbox;
  uint32_t eventId;
};

// Waves know the layout up to `indexMask`. A stack holds a packet's index, with a tag above it; 0 is empty.
struct Buffer {
  PacketHeader* headersAddress;
  Payload* payloadsAddress;
  Signal* doorbellAddress;
  uint64_t freeStack;
  std::atomic<uint64_t> readyStack;
  uint64_t indexMask;

  uint64_t mailbox;
  Signal doorbell;
  // The headers follow, and then the payloads.
};

// The pages start as zeros, and most are never touched.
Buffer& bufferIn(const Allocation& pages) { return *reinterpret_cast<Buffer*>(pointerTo(pages.base)); }

PacketHeader* headersOf(Buffer& buffer) { return reinterpret_cast<PacketHeader*>(&buffer + 1); }

Payload* payloadsOf(Buffer& buffer, uint64_t packets) {
  return reinterpret_cast<Payload*>(headersOf(buffer) + packets);
}

}  // namespace

Hostcalls::Hostcalls(Memory& memory, uint32_t device, uint32_t residentWaves)
    : memory_(memory),
      device_(device),
      packets_(std::max(kLeastPackets, std::bit_ceil(uint64_t{residentWaves} + 1))),
      pages_(memory.allocateUnlisted(sizeof(Buffer) + packets_ * (sizeof(PacketHeader) + sizeof(Payload)),
                                     Memory::Use::HostBuffer)) {
  if (!pages_) throw Error("no memory is left for the buffer of device printf");
  Buffer& buffer = bufferIn(*pages_);
  buffer.headersAddress = headersOf(buffer);
  buffer.payloadsAddress = payloadsOf(buffer, packets_);
  buffer.doorbellAddress = &buffer.doorbell;
  buffer.indexMask = packets_ - 1;
  buffer.doorbell = {.kind = 1, .value = 0, .mailbox = &buffer.mailbox, .eventId = 1};
  buffer.freeStack = packets_;  // packet 0, with a tag of 1
  for (uint64_t index = 0; index + 1 < packets_; ++index) headersOf(buffer)[index].next = index + 1;
}

// A wave raises a packet's tag when it frees it, so the last top cannot be mistaken for a later use of the
// same packet. Those above it are all unanswered, so their links still hold.
bool Hostcalls::serve() {
  Buffer& buffer = bufferIn(*pages_);
  const std::lock_guard lock(mutex_);
  const uint64_t answered = std::exchange(lastTop_, buffer.readyStack.load());
  for (uint64_t packet = lastTop_; packet != answered;) {
    PacketHeader& header = headersOf(buffer)[packet & (packets_ - 1)];
    Payload& payload = payloadsOf(buffer, packets_)[packet & (packets_ - 1)];
    for (uint64_t lanes = header.activeLanes; lanes != 0; lanes &= lanes - 1)
      serveLane(header.service, payload[std::countr_zero(lanes)]);
    // What a kernel printed must be seen even if it then hangs or faults.
    if (std::exchange(printed_, false)) std::fflush(stdout);
    packet = header.next;  // the wave owns the header again after the next line
    header.control.store(header.control.load() & ~1U, std::memory_order_release);
  }
  return lastTop_ != answered;
}

void Hostcalls::serveLane(uint32_t service, Slot& slot) {
  switch (service) {
    case kPrintfService: return servePrintf(slot);
    case kMemoryService: return serveMemory(slot);
    default:
      stopUnsupported(fmt::format("a kernel calls the host's service {}, which wavetank lacks", service));
  }
}

// A message comes in pieces of up to seven words. The first word of each says how they join.
void Hostcalls::servePrintf(Slot& slot) {
  constexpr uint64_t kBegin = 1;
  constexpr uint64_t kEnd = 2;
  const uint64_t descriptor = slot[0];
  const uint64_t words = descriptor >> 5 & 7;
  const uint64_t id = (descriptor & kBegin) != 0 ? ++lastMessage_ : descriptor >> 8;
  std::vector<uint64_t>& message = openMessages_[id];
  message.insert(message.end(), slot.begin() + 1, slot.begin() + 1 + words);
  slot[0] = id << 8 | (descriptor & 0xff & ~kBegin);
  if ((descriptor & kEnd) == 0) return;

  std::string text;
  if (!message.empty()) {
    text = formatPrintf(std::span(message).subspan(1));
    std::fwrite(text.data(), 1, text.size(), (message[0] & 1) != 0 ? stderr : stdout);
    printed_ = true;
  }
  slot[0] = text.size();
  openMessages_.erase(id);
}

void Hostcalls::serveMemory(Slot& slot) {
  if (slot[0] != 0) {
    const AllocationRef block = memory_.find(slot[0]);
    if (block && block->owner == Owner::Kernel) memory_.free(*block);
  } else if (slot[1] != 0) {
    // The heap finds the head of one of its slabs by rounding an address down.
    const size_t alignment = slot[1] >= kHugePageSize ? kHugePageSize : kPageSize;
    const AllocationRef block =
        memory_.allocate({.size = slot[1], .owner = Owner::Kernel, .device = device_}, alignment);
    slot[0] = block ? block->base : 0;
  }
}

}  // namespace wavetank::runtime
