// The bytes that an access touches, line by line.
#pragma once

#include <bit>

#include "check/kernel/events.h"
#include "check/waves/record.h"

namespace wavetank::check::waves {

// Offsets count from the start of a line that is at or before the memory's first byte.
struct Shape {
  uint64_t base = 0;  // the offset of lane 0 if it is regular, else the lowest
  uint64_t lanes = 0;
  int32_t stride = 0;  // if it is not regular, the low half of the lowest address
  uint32_t laneBytes = 0;
  const uint32_t* lows = nullptr;  // the low half of each lane's address; null if it is regular

  uint64_t offsetOf(uint32_t lane) const {
    return base + (lows == nullptr ? int64_t{stride} * lane : lows[lane] - static_cast<uint32_t>(stride));
  }
  bool isEndToEnd() const { return lows == nullptr && stride == static_cast<int32_t>(laneBytes); }
};

// An access whose lanes lie further apart must be taken lane by lane.
constexpr uint64_t kWidestShape = INT32_MAX;

using LaneWords = std::array<uint32_t, ir::kWaveSize>;
void narrow(const uint64_t* wide, LaneWords& lows);
// The lanes that start where the one before them ends.
uint64_t findFollowers(const uint32_t* lows, uint32_t laneBytes);

// `zero` is the address of offset 0. The shape may point into `scratch`, or at the access's addresses.
inline Shape shapeOf(const WaveAccess& access, uintptr_t zero, LaneWords& scratch) {
  const ir::Lanes& addresses = access.addresses;
  const uint32_t laneBytes = access.access.bytes;
  const uint32_t first = std::countr_zero(access.lanes);
  if (access.end - access.start == laneBytes) {
    // The highest lane wins a store.
    return {access.start - zero, std::bit_floor(access.lanes), 0, laneBytes};
  }
  if (addresses.elements == nullptr) {
    const auto stride = static_cast<int32_t>(addresses.stride);
    return {addresses[first] - zero - int64_t{stride} * first, access.lanes, stride, laneBytes};
  }
  const auto* lows = static_cast<const uint32_t*>(addresses.elements);
  if (addresses.bytes == 8) {
    narrow(static_cast<const uint64_t*>(addresses.elements), scratch);
    lows = scratch.data();
  }
  return {access.start - zero, access.lanes, static_cast<int32_t>(access.start - addresses.first), laneBytes,
          lows};
}

// The part of an access that falls in one line.
struct Piece {
  uint64_t line = 0;
  uint64_t bytes = 0;
  int32_t origin = Actor::kNoOrigin;
  const std::byte* values = nullptr;  // of a store: the whole line, though only `bytes` of it are meant
};

// What the lanes of a store write, end to end.
class StoredValues {
 public:
  const std::byte* gather(const WaveAccess& access);

 private:
  static constexpr size_t kWidestStore = 64;
  // A piece's values may start before the first lane's, and end after the last's.
  alignas(kLineBytes) std::array<std::byte, ir::kWaveSize * kWidestStore + 2 * kLineBytes> buffer_;
};

constexpr uint64_t byteMask(uint32_t first, uint32_t count) { return UINT64_MAX >> (64 - count) << first; }

// Calls `visit(piece)`. A line comes again if the lanes come back to it. `stored` is null but for a store.
template <class Visit>
void forEachPiece(const Shape& shape, const std::byte* stored, Visit&& visit) {
  Piece piece;
  std::array<std::byte, kLineBytes> mixed;
  const bool isEndToEnd = shape.isEndToEnd();
  const uint64_t followers = shape.lows != nullptr ? findFollowers(shape.lows, shape.laneBytes)
                             : isEndToEnd          ? UINT64_MAX
                                                   : 0;
  for (uint64_t left = shape.lanes; left != 0;) {
    const uint32_t lane = std::countr_zero(left);
    const uint32_t laneCount = std::countr_one((left & followers) >> lane | 1U);
    left &= ~byteMask(lane, laneCount);
    uint64_t offset = shape.offsetOf(lane);
    for (uint32_t at = lane * shape.laneBytes, end = at + laneCount * shape.laneBytes; at < end;) {
      const uint32_t first = offset % kLineBytes;
      const uint32_t count = std::min(end - at, kLineBytes - first);
      const uint64_t bytes = byteMask(first, count);
      const int32_t origin = static_cast<int32_t>(at - first);
      if (piece.bytes == 0 || piece.line != offset / kLineBytes) {
        if (piece.bytes != 0) visit(piece);
        piece = {offset / kLineBytes, 0, origin, stored != nullptr ? stored + origin : nullptr};
      } else if (!isEndToEnd) {
        if (origin != piece.origin && (bytes & ~piece.bytes) != 0) piece.origin = Actor::kNoOrigin;
        if (stored != nullptr && piece.values != stored + origin) {
          if (piece.values != mixed.data()) std::memcpy(mixed.data(), piece.values, kLineBytes);
          std::memcpy(mixed.data() + first, stored + at, count);
          piece.values = mixed.data();
        }
      }
      piece.bytes |= bytes;
      at += count;
      offset += count;
    }
  }
  visit(piece);
}

inline Record recordOf(const Piece& piece, Actor by) {
  by.origin = piece.origin < -Actor::kNoOrigin ? piece.origin : Actor::kNoOrigin;
  return {piece.bytes, by};
}

}  // namespace wavetank::check::waves
