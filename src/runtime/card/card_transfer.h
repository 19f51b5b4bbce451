// Copies and fills that involve a card's memory.
#pragma once

#include "runtime/card/card.h"
#include "runtime/command.h"

namespace wavetank::runtime {

inline bool isOnCard(const Region& region) {
  return region.allocation && region.allocation->kind == MemoryKind::Device;
}

// These return before the work is done, though the driver may first wait for the stream if a side is
// pageable.
void startCopy(Card& card, cuda::Stream* stream, const CopyCommand& command);
void startFill(Card& card, cuda::Stream* stream, const FillCommand& command);

}  // namespace wavetank::runtime
