// Where the lanes of one access fall, found for the whole wave at once.
#pragma once

#include <bit>
#include <utility>

#include "ir/observer.h"

namespace wavetank::check {

template <class Visit>
[[gnu::always_inline]] inline void forEachLane(uint64_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<uint32_t>(std::countr_zero(lanes)));
}

// 64-bit addresses, as the code makes most of them.
struct Indexed {
  uint64_t base;
  const ir::Lanes& indices;  // of 32 bits, and signed
  uint32_t scale;

  uint64_t at(uint32_t lane) const { return base + int64_t{static_cast<int32_t>(indices[lane])} * scale; }
};

// A run is a sequence of neighbouring lanes whose bytes leave no gap.
struct Spread {
  static constexpr size_t kPadding = 16;
  struct Storage {
    alignas(64) uint32_t narrow[kPadding + ir::kWaveSize];
    uint64_t wide[ir::kWaveSize];
  };

  // It may point into `storage`, or at the given elements. Offsets wrap as the addresses' type does. Without
  // `wantsRuns`, an irregular access has a run for each lane.
  [[gnu::always_inline]] Spread(const ir::Lanes& given, int64_t offset, uint32_t bytes, uint64_t lanes,
                                Storage& storage, bool wantsRuns = true)
      : bytes(bytes), lanes(lanes) {
    if (given.elements != nullptr) {
      measure(given, offset, storage, wantsRuns);
      return;
    }
    // Counted from an active lane, since the ones before it may have wrapped round.
    setRegular((given.first + given.stride * uint64_t{lowestLane()} + offset) & maskOf(given), given.stride);
    if (end - bytes > maskOf(given)) [[unlikely]]
      measureWrapped(given, offset, storage);
  }

  [[gnu::always_inline]] Spread(const Indexed& given, uint32_t bytes, uint64_t lanes, Storage& storage)
      : bytes(bytes), lanes(lanes) {
    const int64_t stride = static_cast<int32_t>(given.indices.stride);
    const int64_t lowest = static_cast<int32_t>(given.indices.first + stride * lowestLane());
    const int64_t highest = lowest + stride * (highestLane() - lowestLane());
    if (given.indices.elements == nullptr && highest == static_cast<int32_t>(highest))
      setRegular(given.base + lowest * given.scale, stride * given.scale);
    else
      measure(given, storage);
  }

  // The same access, in some of its lanes.
  Spread only(uint64_t some) const { return only(some, bytes); }
  Spread only(uint64_t some, uint32_t firstBytes) const;

  // Makes it another access in the same lanes, whose addresses are that much further. They wrap as `given`'s
  // do. False if it must be measured afresh instead.
  bool move(uint32_t distance, uint32_t newBytes, const ir::Lanes& given) {
    const uint32_t oldBytes = std::exchange(bytes, newBytes);
    if (addresses.elements == nullptr) {
      setRegular((at(lowestLane()) + distance) & maskOf(given), addresses.stride);
      return end - bytes <= maskOf(given);
    }
    if (start >= end || end > maskOf(given) - distance) return false;
    addresses.first += distance;
    start += distance;
    end += uint64_t{distance} + newBytes - oldBytes;
    if (newBytes < oldBytes) runStarts = lanes;
    return true;
  }

  uint32_t lowestLane() const { return std::countr_zero(lanes); }
  uint32_t highestLane() const { return ir::kWaveSize - 1 - std::countl_zero(lanes); }
  uint64_t at(uint32_t lane) const { return addresses[lane]; }
  bool isDense() const { return (runStarts & (runStarts - 1)) == 0; }
  bool hasManyRuns() const;  // then lane by lane is quicker
  bool isUniform() const { return end - start == bytes; }

  template <class Visit>
  [[gnu::always_inline]] void forEachAddress(Visit visit) const {
    const ir::Lanes own = addresses;
    const auto* wide = static_cast<const uint64_t*>(own.elements);
    const auto* narrow = static_cast<const uint32_t*>(own.elements);
    if (own.elements == nullptr)
      forEachLane(lanes, [&](uint32_t lane) { visit(own.first + own.stride * uint64_t{lane}); });
    else if (own.bytes == 8)
      forEachLane(lanes, [&](uint32_t lane) { visit(own.first + wide[lane]); });
    else
      forEachLane(lanes, [&](uint32_t lane) { visit(own.first + narrow[lane]); });
  }

  // Calls `visit(start, end)`, while that returns true.
  template <class Visit>
  [[gnu::always_inline]] bool everyRun(Visit visit) const {
    if (isDense()) return visit(start, end);
    uint64_t ends = lanes & ((runStarts | ~lanes) >> 1U | uint64_t{1} << 63U);
    for (uint64_t starts = runStarts; starts != 0; starts &= starts - 1, ends &= ends - 1) {
      if (!visit(at(std::countr_zero(starts)), at(std::countr_zero(ends)) + bytes)) return false;
    }
    return true;
  }

  // For lanes that lie end to end, but for inactive ones: calls `visit(address, a bit for each of 64 bytes)`.
  bool hasHoles() const {
    return !isDense() && addresses.elements == nullptr && addresses.stride == bytes &&
           (bytes == 4 || bytes == 8);
  }
  template <class Visit>
  void forEachLine(Visit visit) const {
    const uint32_t lanesEach = 64 / bytes;
    for (uint32_t lane = 0; lane < ir::kWaveSize; lane += lanesEach) {
      uint64_t bits = lanes >> lane & ((1U << lanesEach) - 1);
      if (bits == 0) continue;
      // Each step moves the upper half of every group of bits apart from the lower.
      if (bytes == 4) {
        bits = (bits | bits << 24U) & 0x0000'00ff'0000'00ff;
        bits = (bits | bits << 12U) & 0x000f'000f'000f'000f;
        bits = (bits | bits << 6U) & 0x0303'0303'0303'0303;
        bits = ((bits | bits << 3U) & 0x1111'1111'1111'1111) * 0xf;
      } else {
        bits = (bits | bits << 28U) & 0x0000'000f'0000'000f;
        bits = (bits | bits << 14U) & 0x0003'0003'0003'0003;
        bits = ((bits | bits << 7U) & 0x0101'0101'0101'0101) * 0xff;
      }
      const uint32_t skipped = std::countr_zero(bits);
      visit(at(lane) + skipped, bits >> skipped);
    }
  }

  ir::Lanes addresses;  // with the offset
  uint32_t bytes;
  uint64_t lanes;      // never 0
  uint64_t start = 0;  // of all their bytes
  uint64_t end = 0;    // not above `start` only if they wrap round
  uint64_t runStarts = 0;

 private:
  static uint64_t maskOf(const ir::Lanes& given) { return given.bytes == 8 ? UINT64_MAX : UINT32_MAX; }

  [[gnu::always_inline]] void setRegular(uint64_t lowest, int64_t stride) {
    addresses = {nullptr, lowest - stride * uint64_t{lowestLane()}, stride, 8};
    const uint64_t highest = addresses.first + stride * uint64_t{highestLane()};
    if (static_cast<uint64_t>(stride) > INT32_MAX || highest < lowest) [[unlikely]]
      return measureByLanes();
    start = lowest;
    end = highest + bytes;
    runStarts = stride == 0 ? lanes & -lanes : stride <= bytes ? lanes & ~(lanes << 1U) : lanes;
  }
  void measure(const ir::Lanes& given, int64_t offset, Storage& storage, bool wantsRuns);
  void measureWrapped(const ir::Lanes& given, int64_t offset, Storage& storage);
  void measure(const Indexed& given, Storage& storage);
  void setIrregular(const uint32_t* lows, uint64_t origin, uint32_t least, uint32_t most, bool wantsRuns);
  void measureByLanes();
};

// The lanes, of those given, in which some byte of the tag matters.
uint64_t lanesThatMatter(const ir::Lanes& tags, uint64_t lanes);

}  // namespace wavetank::check
