// What instrumented code and the monitor say to each other.
#pragma once

#include <cstddef>

#include "check/kernel/events.h"

namespace wavetank::check {

// A tag goes with each value, and tells which of its bytes were never written and which load brought them.
// The bytes are the top bits, so that the larger of two tags is one that matters.
namespace tag {
constexpr uint32_t kByteShift = 24;
constexpr uint32_t kBytes = 0xffU << kByteShift;
constexpr uint32_t kComputed = 1U << 23U;    // not merely copied
constexpr uint32_t kOrigin = kComputed - 1;  // the id of the load's Trace, or 0
constexpr bool matters(uint32_t tag) { return (tag & kBytes) != 0; }
}  // namespace tag

// The operands of each are in brackets. An indexed address is a uniform base, and its signed 32-bit index and
// uniform scale follow the mask.
enum class Event : uint8_t {
  Load,         // (address, mask); answers with a tag for each word
  LoadRun,      // (addresses and masks); the rest of the imm is the id of a LoadRun
  Store,        // (address, mask, data..., a tag for each unless all are 0)
  Atomic,       // the same, and answers with a tag for each word
  AfterLoad,    // (address, permitted lanes), for a sync read
  AfterAtomic,  // (address, permitted lanes, data..., result)
  Decide,       // (lanes, tag, Use): unwritten bytes decide it
  Fence,        // (ir::FenceKind)
  Outside,      // the wave reads the clock, or calls the host
  Call,
  Jump,  // (address)
};

enum class Use : uint8_t { Branch, Mask, Address, Store, Atomic };

// An Observe's imm.
struct Question {
  Event event = Event::Load;
  ir::Space space = ir::Space::Global;
  ir::AtomicOp atomic = ir::AtomicOp::None;
  uint8_t flags = 0;
  uint8_t bytes = 0;
  uint8_t dataCount : 7 = 0;
  bool isIndexed : 1 = false;
  int16_t offset = 0;

  ir::Access access() const { return {space, bytes, atomic, flags, offset}; }
};
static_assert(sizeof(Question) == sizeof(uint64_t));

// The answers about an access, which is number 0 unless it is a load of a run. Its detour is added to each
// address but those of the direct lanes. In a row of tags, lane 0 also stands for a uniform load.
enum LanesWord : uint8_t { kRefused, kDirect };
constexpr size_t wordOf(size_t access, LanesWord word) { return 2 * access + word; }
constexpr size_t offsetOfWord(size_t word) { return offsetof(ir::Answers, words) + sizeof(uint64_t) * word; }
constexpr size_t offsetOfDetour(size_t access) {
  return offsetof(ir::Answers, others) + sizeof(uint64_t) * access;
}
// Each word of a load has a row of tags, and so has the B64 that starts there.
constexpr size_t rowOfTags(size_t word, bool isWide) { return word * 2 + (isWide ? 1 : 0); }
// The loads of a run have only the rows that they use, after those.
constexpr size_t kFirstRowOfRun = 32;
constexpr size_t kRowsOfRun = 32;
static_assert(kFirstRowOfRun + kRowsOfRun <= std::extent_v<decltype(ir::Answers::lanes)> &&
              wordOf(kRowsOfRun, kRefused) <= std::extent_v<decltype(ir::Answers::words)> &&
              kRowsOfRun <= std::extent_v<decltype(ir::Answers::others)>);
constexpr size_t offsetOfRow(size_t row) {
  return offsetof(ir::Answers, lanes) + sizeof(ir::Answers::lanes[0]) * row;
}

}  // namespace wavetank::check
