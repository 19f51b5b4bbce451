#include "check/waves/page_notes.h"

#include <algorithm>

namespace wavetank::check::waves {

bool PageNotes::mayRace(const Actor& by, uint32_t start, uint32_t end, uint32_t barrierTime) const {
  return std::ranges::any_of(std::span(notes_).first(count_), [&](const Note& note) {
    const Actor& old = note.by;
    return note.start < end && start < note.end && (isWrite(old.use) || isWrite(by.use)) &&
           (old.group != by.group || (old.wave != by.wave && old.time >= barrierTime));
  });
}

void PageNotes::copyLanes(Shape shape, const std::byte* stored, std::byte* values) {
  const int64_t bytes = shape.laneBytes;
  for (uint64_t left = shape.lanes; left != 0; left &= left - 1) {
    const uint32_t lane = std::countr_zero(left);
    const auto offset = static_cast<int64_t>(shape.offsetOf(lane));
    if (bytes == 4 && static_cast<uint64_t>(offset) <= kPageBytes - 4) {
      std::memcpy(values + offset, stored + lane * bytes, 4);
      continue;
    }
    const int64_t start = std::max<int64_t>(offset, 0);
    const int64_t end = std::min<int64_t>(offset + bytes, kPageBytes);
    if (start < end) std::memcpy(values + start, stored + lane * bytes + (start - offset), end - start);
  }
}

}  // namespace wavetank::check::waves
