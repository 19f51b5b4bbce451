#include "check/kernel/spread.h"

#include <immintrin.h>

#include <algorithm>

#include "check/kernel/protocol.h"

namespace wavetank::check {
namespace {

using ir::kWaveSize;

struct Extent {
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
  uint64_t follows = 0;  // lanes whose address is at most one access above the lane before
  bool isRegular = false;
};

#define FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]

FOR_EACH_CPU void widen(const uint32_t* __restrict from, uint32_t offset, uint64_t* __restrict to) {
  for (uint32_t lane = 0; lane < kWaveSize; lane++) to[lane] = from[lane] + offset;
}

FOR_EACH_CPU void shift(const uint64_t* __restrict from, uint64_t offset, uint64_t* __restrict to) {
  for (uint32_t lane = 0; lane < kWaveSize; lane++) to[lane] = from[lane] + offset;
}

FOR_EACH_CPU uint32_t largest(const uint32_t* values) {
  uint32_t most = 0;
  for (uint32_t lane = 0; lane < kWaveSize; lane++) most = std::max(most, values[lane]);
  return most;
}

Extent extentByLanes(const ir::Lanes& addresses, uint64_t bytes, uint64_t lanes) {
  Extent extent;
  uint64_t previous = 0;
  forEachLane(lanes, [&](uint32_t lane) {
    const uint64_t address = addresses[lane];
    extent.least = std::min(extent.least, address);
    extent.most = std::max(extent.most, address);
    extent.follows |= (address - previous <= bytes ? uint64_t{1} : 0) << lane;
    previous = address;
  });
  return extent;
}

[[gnu::target("avx512f")]] Extent extentAvx512(const uint64_t* addresses, uint64_t bytes, uint64_t lanes) {
  Extent extent;
  const __m512i size = _mm512_set1_epi64(static_cast<int64_t>(bytes));
  __m512i least = _mm512_set1_epi64(-1);
  __m512i most = _mm512_setzero_si512();
  __m512i before = most;
  uint64_t adjoins = 0;
  for (uint32_t lane = 0; lane < kWaveSize; lane += 8) {
    const __m512i these = _mm512_loadu_si512(addresses + lane);
    const auto active = static_cast<__mmask8>(lanes >> lane);
    least = _mm512_mask_min_epu64(least, active, least, these);
    most = _mm512_mask_max_epu64(most, active, most, these);
    const __m512i steps = _mm512_sub_epi64(these, _mm512_maskz_alignr_epi64(0xff, these, before, 7));
    extent.follows |= uint64_t{_mm512_cmple_epu64_mask(steps, size)} << lane;
    adjoins |= uint64_t{_mm512_cmpeq_epu64_mask(steps, size)} << lane;
    before = these;
  }
  extent.isRegular = (adjoins | 1U) == UINT64_MAX;
  alignas(64) uint64_t ends[2][8];
  _mm512_store_si512(ends[0], least);
  _mm512_store_si512(ends[1], most);
  for (size_t i = 0; i < 8; i++) {
    extent.least = std::min(extent.least, ends[0][i]);
    extent.most = std::max(extent.most, ends[1][i]);
  }
  return extent;
}

const bool kHasAvx512 = (__builtin_cpu_init(), __builtin_cpu_supports("avx512f"));

}  // namespace

Spread::Spread(const ir::Lanes& given, int32_t offset, uint32_t bytes, uint64_t lanes, uint64_t* storage)
    : bytes(bytes), lanes(lanes) {
  if (given.elements != nullptr) {
    if (given.bytes == 4)
      widen(static_cast<const uint32_t*>(given.elements), offset, storage);
    else
      shift(static_cast<const uint64_t*>(given.elements), offset, storage);
    addresses.elements = storage;
  } else if (given.bytes == 8) {
    addresses = {nullptr, given.first + offset, given.stride, 8};
  } else {
    // Counted from an active lane, since the ones before it may have wrapped round.
    const uint32_t lowest = std::countr_zero(lanes);
    const uint64_t address = static_cast<uint32_t>(given[lowest] + offset);
    addresses = {nullptr, address - given.stride * uint64_t{lowest}, given.stride, 8};
  }
  measure();
}

Spread Spread::within(uint64_t origin, uint64_t some, uint64_t* storage) const {
  Spread part = *this;
  part.addresses.first -= origin;
  if (addresses.elements != nullptr) {
    shift(static_cast<const uint64_t*>(addresses.elements), -origin, storage);
    part.addresses.elements = storage;
  }
  return part.only(some);
}

Spread Spread::only(uint64_t some, uint32_t firstBytes) const {
  Spread part = *this;
  part.lanes = some;
  part.bytes = firstBytes;
  part.measure();
  return part;
}

void Spread::measure() {
  const uint64_t neighbours = lanes << 1U;
  const uint64_t lowest = at(std::countr_zero(lanes));
  const uint64_t highest = at(kWaveSize - 1 - std::countl_zero(lanes));
  if (addresses.elements == nullptr && addresses.stride >= 0 && addresses.stride <= INT32_MAX &&
      lowest <= highest) {
    start = lowest;
    end = highest + bytes;
    runStarts = addresses.stride == 0       ? lanes & -lanes
                : addresses.stride <= bytes ? lanes & ~neighbours
                                            : lanes;
    return;
  }
  const Extent extent = kHasAvx512 && addresses.elements != nullptr
                            ? extentAvx512(static_cast<const uint64_t*>(addresses.elements), bytes, lanes)
                            : extentByLanes(addresses, bytes, lanes);
  start = extent.least;
  end = extent.most + bytes;
  runStarts = isUniform() ? lanes & -lanes : lanes & ~(neighbours & extent.follows);
  if (isUniform())
    addresses = {nullptr, start, 0, 8};
  else if (extent.isRegular)
    addresses = {nullptr, at(0), bytes, 8};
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
