// Two uses of the same bytes with nothing to order them, and the findings that they become.
#pragma once

#include "check/order/byte_ticks.h"
#include "check/order/work.h"

namespace wavetank::check {

struct Side {
  enum class Act : uint8_t { Read, Write, Allocate, Free };

  Act act = Act::Read;
  WorkRef work;  // null for a free by the host
  Origin origin;
  report::TraceRef site = nullptr;  // in a kernel
  BlockRef block;
};

struct Conflict {
  Side one;
  Side other;
  Overlap overlap;
  Origin orderedBy{};  // if they are ordered, but only by a side effect of this call
  bool isImplicit = false;
  uint64_t count = 1;
};

// The kind, and the order of the places, do not depend on which side ran first.
void emit(const Conflict& conflict);

// For a command that is dropped, since the block was freed before it ran.
void emitUseOfFreed(const WorkRef& work, const Touch& touch);

}  // namespace wavetank::check
