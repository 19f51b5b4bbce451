// Turns an AQL packet into a command.
#pragma once

#include <stdexcept>

#include "api/hsa/ring.h"
#include "api/hsa/signals.h"
#include "check/order/work.h"

namespace wavetank::hsa {

struct Packet {
  runtime::Command command;
  check::Fences fences;
  SignalRef completion;  // may be null
  bool hasBarrierBit = false;
  bool holdsQueue = false;  // no later packet starts until it is over
};

// With the code that AMD's runtime gives the queue's callback.
struct MalformedPacket : std::runtime_error {
  MalformedPacket(uint32_t code, const std::string& why)
      : std::runtime_error(why), status(static_cast<hsa_status_t>(code)) {}
  hsa_status_t status;
};

// Throws MalformedPacket.
Packet decodePacket(const RawPacket& raw, const runtime::Device& device);

}  // namespace wavetank::hsa
