#include "check/waves/local_log.h"

namespace wavetank::check::waves {

bool LocalLog::Extents::search(Span span, uint32_t wave) const {
  return std::any_of(extents_.begin(), extents_.begin() + count_,
                     [&](const Extent& extent) { return extent.span.meets(span) && extent.wave != wave; });
}

// Waves take turns, so the running one's extents are the last.
void LocalLog::Extents::join(Span span, uint32_t wave) {
  constexpr uint32_t kMostEachTurn = 12;
  const auto gapTo = [&](Span own) {
    return std::max(own.start, span.start) - std::min({own.end, span.end, std::max(own.start, span.start)});
  };
  uint32_t nearest = count_ - 1;
  uint32_t own = 0;
  for (uint32_t i = count_; i-- > 0 && extents_[i].wave == wave; own++) {
    if (gapTo(extents_[i].span) == 0) return extents_[i].span.add(span);
    if (gapTo(extents_[i].span) < gapTo(extents_[nearest].span)) nearest = i;
  }
  if (own < kMostEachTurn) return append(span, wave);
  extents_[nearest].span.add(span);
}

void LocalLog::replayInto(Shadow& shadow, const std::byte* memory) {
  Cursor cursor(shadow, false);
  AccessLog::forEach(log_.bytes(), [&](const Shape& shape, const Actor& by, Cuts cuts) {
    // Atomics merge across sync writes, as they do in the shadow.
    const Cuts merging{cuts.barrier, isSync(by.use) ? cuts.barrier : cuts.last};
    forEachPiece(shape, nullptr, [&](const Piece& piece) {
      Line& line = cursor.moveTo(piece.line);
      forgetBefore(line, cuts.barrier);
      Record added = recordOf(piece, by);
      if (isStore(by.use))
        copyBytes(cursor.values(piece.line), memory + piece.line * kLineBytes, piece.bytes);
      else if (by.use == Use::Read)
        added.bytes &= ~storedBy(line, by, cuts.last);
      if (added.bytes != 0) addLate(line, added, merging, shadow.store(), [](auto&&...) {});
    });
  });
  dropLogged();
}

}  // namespace wavetank::check::waves
