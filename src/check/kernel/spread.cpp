#include "check/kernel/spread.h"

#include <algorithm>

#include "check/kernel/for_each_cpu.h"
#include "check/kernel/protocol.h"

namespace wavetank::check {
namespace {

using ir::kWaveSize;

using Words [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = uint32_t;
using Longs [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = uint64_t;
constexpr uint32_t kWords = 8;
constexpr uint32_t kMiddle = INT32_MAX;
constexpr uint32_t kSignBit = 1U << 31U;
constexpr uint64_t kLongestStride = 1 << 24;

FOR_EACH_CPU uint32_t bitsInAny(const uint32_t* values) {
  Longs all{};
  for (uint32_t lane = 0; lane < kWaveSize; lane += kWords)
    all |= Longs(*reinterpret_cast<const Words*>(values + lane));
  const uint64_t pair = all[0] | all[1] | all[2] | all[3];
  return pair | pair >> 32U;
}

struct Summary {
  uint32_t least;
  uint32_t most;
  // These are words, since Bools would be returned through memory.
  uint32_t strays;  // 0 if each active lane is where the stride would have it
  uint32_t highs;   // 0 if the low halves say it all
};

// Writes the low halves of `from + offset`, with an active lane's in place of each inactive one's.
// With a scale it writes their scaled distances from the lowest lane's instead, which is then at kMiddle.
template <bool kIsFull, bool kScales = false, class T>
[[gnu::always_inline]] inline Summary summarize(const T* from, T offset, uint64_t lanes, uint32_t stride,
                                                uint32_t* to, uint32_t scale = 1) {
  const uint32_t lowest = std::countr_zero(lanes);
  const Words known = Words{} + static_cast<uint32_t>(from[lowest] + offset);
  const Words bits{1, 2, 4, 8, 16, 32, 64, 128};
  Words expected = known + (Words{0, 1, 2, 3, 4, 5, 6, 7} - lowest) * stride;
  Words least = known;
  Words most = known;
  Words strays{};
  Words highs{};
  for (uint32_t lane = 0; lane < kWaveSize; lane += kWords, expected += kWords * stride) {
    const Words active = kIsFull ? ~Words{} : Words((static_cast<uint32_t>(lanes >> lane) & bits) == bits);
    Words low;
    if constexpr (sizeof(T) == 8) {
      const auto a = Words(*reinterpret_cast<const Longs*>(from + lane) + offset);
      const auto b = Words(*reinterpret_cast<const Longs*>(from + lane + 4) + offset);
      // Halves swap first, since shuffles within them are quicker.
      const Words left = __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
      const Words right = __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
      low = __builtin_shufflevector(left, right, 0, 2, 8, 10, 4, 6, 12, 14);
      highs |= __builtin_shufflevector(left, right, 1, 3, 9, 11, 5, 7, 13, 15) & active;
    } else {
      low = *reinterpret_cast<const Words*>(from + lane) + offset;
    }
    strays |= (low ^ expected) & active;
    low = known ^ ((low ^ known) & active);
    *reinterpret_cast<Words*>(to + lane) = kScales ? (low - known) * scale + kMiddle : low;
    least = low < least ? low : least;
    most = low > most ? low : most;
  }
  // Each becomes a maximum, and all four are reduced side by side.
  const auto join = [](Words& into, const Words& a, const Words& b) __attribute__((always_inline)) {
    const Words even = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13);
    const Words odd = __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
    into = even > odd ? even : odd;
  };
  join(least, ~least, strays);
  join(most, most, highs);
  join(most, least, most);
  least = __builtin_shufflevector(most, most, 4, 5, 6, 7, 0, 1, 2, 3);
  most = most > least ? most : least;
  return {~most[0], most[1], most[2], most[3]};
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

// The summary is of the indices plus 2^31, which are in the same order.
FOR_EACH_CPU Summary summarizeIndices(const uint32_t* from, uint32_t scale, uint64_t lanes, uint32_t stride,
                                      uint32_t* to) {
  return lanes == UINT64_MAX ? summarize<true, true>(from, kSignBit, lanes, stride, to, scale)
                             : summarize<false, true>(from, kSignBit, lanes, stride, to, scale);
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
  const uint64_t step = (lanes >> lowest & 2U) != 0 ? given[lowest + 1] - given[lowest] : bytes;
  const uint32_t stride = step <= kLongestStride ? step : bytes;
  offset += static_cast<int64_t>(given.first);
  // Wide addresses are nearly always close together, and are then summed up as distances.
  uint32_t* lows = storage.narrow + kPadding;
  const uint64_t origin = given.bytes == 8 ? known - kMiddle : 0;
  const auto* wide = static_cast<const uint64_t*>(given.elements);
  const Summary summary = given.bytes == 8 ? summarizeWide(wide, offset - origin, lanes, stride, lows)
                                           : summarizeNarrow(static_cast<const uint32_t*>(given.elements),
                                                             offset, lanes, stride, lows);
  const bool isNear = summary.highs == 0 && origin + summary.least <= origin + summary.most;
  if (isNear && summary.least == summary.most) {
    setRegular(known, 0);
  } else if (isNear && summary.strays == 0 && summary.most - summary.least < kWaveSize * stride) {
    setRegular(known, stride);
  } else if (isNear) {
    setIrregular(lows, origin, summary.least, summary.most, wantsRuns);
  } else {
    addresses = {wide, static_cast<uint64_t>(offset), 0, 8};
    measureByLanes();
  }
}

void Spread::measure(const Indexed& given, Storage& storage) {
  if (const auto* indices = static_cast<const uint32_t*>(given.indices.elements)) {
    const uint32_t lowest = std::countr_zero(lanes);
    const uint32_t step = (lanes >> lowest & 2U) != 0 ? indices[lowest + 1] - indices[lowest] : 1;
    const uint32_t stride = step <= kLongestStride ? step : 1;
    uint32_t* lows = storage.narrow + kPadding;
    const Summary summary = summarizeIndices(indices, given.scale, lanes, stride, lows);
    const uint64_t known = given.at(lowest);
    const uint64_t below = uint64_t{indices[lowest] + kSignBit - summary.least} * given.scale;
    const uint64_t span = uint64_t{summary.most - summary.least} * given.scale;
    if (span == 0) return setRegular(known, 0);
    if (summary.strays == 0 && summary.most - summary.least < kWaveSize * stride)
      return setRegular(known, int64_t{stride} * given.scale);
    if (span <= kMiddle && known - below <= known - below + span)
      return setIrregular(lows, known - kMiddle, kMiddle - below, kMiddle - below + span, true);
  }
  for (uint32_t lane = 0; lane < kWaveSize; lane++) storage.wide[lane] = given.at(lane);
  measure({storage.wide}, 0, storage, true);
}

// For 32-bit addresses that are regular only until they wrap round.
void Spread::measureWrapped(const ir::Lanes& given, int64_t offset, Storage& storage) {
  uint32_t* lows = storage.narrow + kPadding;
  for (uint32_t lane = 0; lane < kWaveSize; lane++) lows[lane] = given[lane] + offset;
  addresses = {lows, 0, 0, 4};
  measureByLanes();
}

void Spread::setIrregular(const uint32_t* lows, uint64_t origin, uint32_t least, uint32_t most,
                          bool wantsRuns) {
  addresses = {lows, origin, 0, 4};
  start = origin + least;
  end = origin + most + bytes;
  // Further apart, the lowest lane could seem to follow the highest.
  const bool hasRuns = wantsRuns && most - least <= kMiddle;
  runStarts = hasRuns ? lanes & ~(lanes << 1U & followers(lows, bytes)) : lanes;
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
  end = most + bytes < most ? 0 : most + bytes;
  runStarts = lanes;
}

Spread Spread::only(uint64_t some, uint32_t firstBytes) const {
  Spread part = *this;
  if (some == lanes && firstBytes == bytes) return part;
  part.lanes = some;
  part.bytes = firstBytes;
  part.measureByLanes();
  return part;
}

uint64_t lanesThatMatter(const ir::Lanes& tags, uint64_t lanes) {
  if (tags.elements != nullptr ? !tag::matters(bitsInAny(static_cast<const uint32_t*>(tags.elements)))
                               : !tag::matters(tags.first) && tags.stride == 0)
    return 0;
  uint64_t found = 0;
  forEachLane(lanes, [&](uint32_t lane) { found |= (tag::matters(tags[lane]) ? uint64_t{1} : 0) << lane; });
  return found;
}

}  // namespace wavetank::check
