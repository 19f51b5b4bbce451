// The plain, regular accesses to one page of global memory, for as long as none of them can race with
// another. That is all that most pages ever see, and a note costs far less than a record in each line.
#pragma once

#include "check/waves/shape.h"

namespace wavetank::check::waves {

constexpr uint32_t kPageLines = 64;
constexpr uint32_t kPageBytes = kPageLines * kLineBytes;

class PageNotes {
 public:
  // Then it lies in one page or two.
  static bool suits(const Shape& shape, Use use) {
    return !isSync(use) && shape.lows == nullptr && static_cast<uint32_t>(shape.stride) <= kLineBytes;
  }

  void clear() {
    count_ = 0;
    endOfAll_ = endOfOthers_ = endOfStores_ = 0;
  }

  // Notes the part from `start` to `end` of an access, unless there is no room, or it may race. All offsets
  // count from the page. A store's values, which lie end to end, go to `values`.
  bool add(const Shape& shape, const Actor& by, uint32_t start, uint32_t end, Cuts cuts,
           const std::byte* stored, std::byte* values) {
    if (count_ == notes_.size()) return false;
    const bool goesOn = count_ != 0 && isOneWave(notes_[count_ - 1].by, by);
    const uint32_t endOfOthers = goesOn ? endOfOthers_ : endOfAll_;
    const bool isClear = start >= endOfOthers || (stored == nullptr && start >= endOfStores_);
    if (!isClear && mayRace(by, start, end, cuts.barrier)) return false;
    notes_[count_++] = {by,
                        cuts,
                        shape.lanes,
                        static_cast<int16_t>(shape.base),
                        static_cast<uint16_t>(shape.stride),
                        static_cast<uint16_t>(start),
                        static_cast<uint16_t>(end)};
    endOfOthers_ = endOfOthers;
    endOfAll_ = std::max(endOfAll_, end);
    if (stored == nullptr) return true;
    // Nothing looks at the values between its lanes, unless an earlier store is there.
    if (shape.isEndToEnd() && (start >= endOfStores_ || shape.lanes == UINT64_MAX))
      std::memcpy(values + start, stored + (start - shape.base), end - start);
    else
      copyLanes(shape, stored, values);
    endOfStores_ = std::max(endOfStores_, end);
    return true;
  }

  // Calls `visit(piece, actor, cuts)`, oldest first.
  template <class Visit>
  void forEach(Visit visit) const {
    for (const Note& note : std::span(notes_).first(count_)) {
      const Shape shape{static_cast<uint64_t>(int64_t{note.base}), note.lanes, note.stride,
                        note.by.laneBytes};
      forEachPiece(shape, nullptr, [&](const Piece& piece) {
        if (piece.line < kPageLines) visit(piece, note.by, note.cuts);
      });
    }
  }

 private:
  struct Note {
    Actor by;
    Cuts cuts;
    uint64_t lanes;
    int16_t base;
    uint16_t stride;
    uint16_t start;
    uint16_t end;
  };

  static bool isOneWave(const Actor& a, const Actor& b) { return a.group == b.group && a.wave == b.wave; }
  bool mayRace(const Actor& by, uint32_t start, uint32_t end, uint32_t barrierTime) const;
  static void copyLanes(Shape shape, const std::byte* stored, std::byte* values);

  uint32_t count_;
  // Waves mostly come in ascending order, and then these settle it. The others are those before the last
  // note's.
  uint32_t endOfAll_;
  uint32_t endOfOthers_;
  uint32_t endOfStores_;
  std::array<Note, 47> notes_;
};

}  // namespace wavetank::check::waves
