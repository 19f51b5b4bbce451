#include "check/calls/written.h"

#include <algorithm>

namespace wavetank::check {
namespace {

// Looks up an address, and cuts `bytes` to those that have the same answer. Null if they have no record.
WrittenBytes* recordAt(Heap::Found& found, uintptr_t address, size_t& bytes) {
  if (address < found.start || address >= found.end) found = Heap::get().find(address, 1);
  if (found.verdict == Heap::Verdict::Fine) {
    bytes = std::min(bytes, found.end - address);
    return found.block->written.get();
  }
  if (found.block && found.block->parent) bytes = std::min(bytes, Heap::get().nextEdge(address) - address);
  return nullptr;
}

}  // namespace

void WrittenTracker::fill(uintptr_t to, size_t bytes) {
  for (size_t part = 0; bytes != 0; to += part, bytes -= part) {
    part = bytes;
    if (WrittenBytes* target = recordAt(target_, to, part))
      target->mark(to - target_.block->base, part, true);
  }
}

void WrittenTracker::copy(uintptr_t to, uintptr_t from, size_t bytes) {
  for (size_t part = 0; bytes != 0; to += part, from += part, bytes -= part) {
    part = bytes;
    WrittenBytes* target = recordAt(target_, to, part);
    if (!target) continue;
    const size_t offset = to - target_.block->base;
    const WrittenBytes* source = recordAt(source_, from, part);
    const bool overlaps = to < from + part && from < to + part;
    if (source && !overlaps) {
      target->copyFrom(offset, *source, from - source_.block->base, part);
    } else {
      target->mark(offset, part, true);
    }
  }
}

}  // namespace wavetank::check
