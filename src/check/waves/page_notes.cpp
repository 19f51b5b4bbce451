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
  const auto copyWhole = [&]<size_t kBytes>() {
    for (uint64_t left = shape.lanes; left != 0; left &= left - 1) {
      const size_t lane = std::countr_zero(left);
      std::memcpy(values + (shape.base + lane * shape.stride), stored + lane * kBytes, kBytes);
    }
  };
  if (shape.base < kPageBytes && shape.offsetOf(ir::kWaveSize - 1) + bytes <= kPageBytes) {
    if (bytes == 4) return copyWhole.operator()<4>();
    if (bytes == 8) return copyWhole.operator()<8>();
    if (bytes == 16) return copyWhole.operator()<16>();
  }
  for (uint64_t left = shape.lanes; left != 0; left &= left - 1) {
    const uint32_t lane = std::countr_zero(left);
    const auto offset = static_cast<int64_t>(shape.offsetOf(lane));
    const int64_t start = std::max<int64_t>(offset, 0);
    const int64_t end = std::min<int64_t>(offset + bytes, kPageBytes);
    if (start < end) std::memcpy(values + start, stored + lane * bytes + (start - offset), end - start);
  }
}

}  // namespace wavetank::check::waves
