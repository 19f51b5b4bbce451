#include "check/kernel/spread.h"

#include <algorithm>

#include "check/kernel/protocol.h"

namespace wavetank::check {
namespace {

using ir::kWaveSize;

#ifdef __SANITIZE_THREAD__
#define FOR_EACH_CPU  // the loader would choose among them before the sanitizer has started
#else
#define FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#endif

FOR_EACH_CPU uint32_t largest(const uint32_t* values) {
  uint32_t most = 0;
  for (uint32_t lane = 0; lane < kWaveSize; lane++) most = std::max(most, values[lane]);
  return most;
}

// All ones in an active lane.
[[gnu::always_inline]] inline uint32_t activeMask(uint64_t lanes, uint32_t lane) {
  const auto low = static_cast<uint32_t>(lanes);
  const auto high = static_cast<uint32_t>(lanes >> 32U);
  return -((lane < 32 ? low : high) >> lane % 32 & 1U);
}

struct Summary {
  uint32_t least;
  uint32_t most;
  uint32_t strays;  // not 0 if some active lane is not where the stride would have it
  uint32_t isFar;
};

// Writes the low halves of `from + offset`, with an active lane's in place of each inactive one's.
template <bool kIsFull, class T>
[[gnu::always_inline]] inline Summary summarize(const T* __restrict from, T offset, uint64_t lanes,
                                                uint32_t stride, uint32_t* __restrict to) {
  const uint32_t lowest = std::countr_zero(lanes);
  const auto known = static_cast<uint32_t>(from[lowest] + offset);
  const uint32_t origin = known - lowest * stride;
  uint32_t least = UINT32_MAX;
  uint32_t most = 0;
  uint32_t strays = 0;
  T isFar = 0;
  uint32_t expected = origin;
  for (uint32_t lane = 0; lane < kWaveSize; lane++, expected += stride) {
    const T address = from[lane] + offset;
    const uint32_t active = kIsFull ? UINT32_MAX : activeMask(lanes, lane);
    const uint32_t low = known ^ ((static_cast<uint32_t>(address) ^ known) & active);
    to[lane] = low;
    least = std::min(least, low);
    most = std::max(most, low);
    strays |= (low ^ expected) & active;
    if constexpr (sizeof(T) == 8) isFar |= kIsFull ? address : address & -(lanes >> lane & 1U);
  }
  return {least, most, strays, static_cast<uint32_t>(uint64_t{isFar} >> 32U)};
}

FOR_EACH_CPU Summary summarizeNarrow(const uint32_t* from, uint32_t offset, uint64_t lanes, uint32_t stride,
                                     uint32_t* to) {
  return lanes == UINT64_MAX ? summarize<true>(from, offset, lanes, stride, to)
                             : summarize<false>(from, offset, lanes, stride, to);
}

FOR_EACH_CPU Summary summarizeWide(const uint64_t* from, uint64_t offset, uint64_t lanes, uint32_t stride,
                                   uint32_t* to) {
  return lanes == UINT64_MAX ? summarize<true>(from, offset, lanes, stride, to)
                             : summarize<false>(from, offset, lanes, stride, to);
}

// The lanes whose address is at most one access above the lane before. The element before the first is read.
FOR_EACH_CPU uint64_t followers(const uint32_t* addresses, uint32_t bytes) {
  uint32_t halves[2] = {};
  for (uint32_t half = 0; half < 2; half++, addresses += 32) {
    for (int lane = 0; lane < 32; lane++)
      halves[half] |= (addresses[lane] - addresses[lane - 1] <= bytes ? 1U : 0U) << lane;
  }
  return uint64_t{halves[1]} << 32U | halves[0];
}

}  // namespace

void Spread::measure(const ir::Lanes& given, int64_t offset, Storage& storage, bool wantsRuns) {
  const uint32_t lowest = std::countr_zero(lanes);
  const uint64_t known = (given[lowest] + offset) & maskOf(given);
  constexpr uint64_t kLongestStride = 1 << 24;
  const uint64_t step = (lanes >> lowest & 2U) != 0 ? given[lowest + 1] - given[lowest] : bytes;
  const uint32_t stride = step <= kLongestStride ? step : bytes;
  offset += static_cast<int64_t>(given.first);
  // Wide addresses are nearly always close together, and are then summed up as distances.
  uint32_t* lows = storage.narrow + kPadding;
  const uint64_t origin = given.bytes == 8 ? known - INT32_MAX : 0;
  const auto* wide = static_cast<const uint64_t*>(given.elements);
  const Summary summary = given.bytes == 8 ? summarizeWide(wide, offset - origin, lanes, stride, lows)
                                           : summarizeNarrow(static_cast<const uint32_t*>(given.elements),
                                                             offset, lanes, stride, lows);
  const bool isNear = summary.isFar == 0 && origin + summary.least <= origin + summary.most;
  if (isNear && summary.least == summary.most) {
    setRegular(known, 0);
  } else if (isNear && summary.strays == 0 && summary.most - summary.least < kWaveSize * stride) {
    setRegular(known, stride);
  } else {
    addresses =
        given.bytes == 8 ? ir::Lanes{wide, static_cast<uint64_t>(offset), 0, 8} : ir::Lanes{lows, 0, 0, 4};
    start = origin + summary.least;
    end = origin + summary.most + bytes;
    runStarts = wantsRuns ? lanes & ~(lanes << 1U & followers(lows, bytes)) : lanes;
    if (!isNear) measureByLanes();
  }
}

bool Spread::hasManyRuns() const {
  constexpr int kFew = 20;
  return runStarts == lanes || std::popcount(runStarts) > kFew;
}

void Spread::measureByLanes() {
  uint64_t most = 0;
  start = UINT64_MAX;
  forEachLane(lanes, [&](uint32_t lane) {
    start = std::min(start, at(lane));
    most = std::max(most, at(lane));
  });
  end = most + bytes;
  runStarts = lanes;
}

Spread Spread::only(uint64_t some, uint32_t firstBytes) const {
  Spread part = *this;
  if (some == lanes && firstBytes == bytes && addresses.bytes == 8) return part;
  part.lanes = some;
  part.bytes = firstBytes;
  part.measureByLanes();
  return part;
}

uint64_t lanesThatMatter(const ir::Lanes& tags, uint64_t lanes) {
  if (tags.elements != nullptr ? !tag::matters(largest(static_cast<const uint32_t*>(tags.elements)))
                               : !tag::matters(tags.first) && tags.stride == 0)
    return 0;
  uint64_t found = 0;
  forEachLane(lanes, [&](uint32_t lane) { found |= (tag::matters(tags[lane]) ? uint64_t{1} : 0) << lane; });
  return found;
}

}  // namespace wavetank::check
