#include "check/waves/shape.h"

#include <xmmintrin.h>

namespace wavetank::check::waves {

void narrow(const uint64_t* wide, LaneWords& lows) {
  for (uint32_t lane = 0; lane < ir::kWaveSize; lane++) lows[lane] = static_cast<uint32_t>(wide[lane]);
}

uint64_t findFollowers(const uint32_t* lows, uint32_t laneBytes) {
  using Words [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = uint32_t;
  const auto wordsAt = [&](uint32_t lane) { return *reinterpret_cast<const Words*>(lows + lane); };
  const auto fourFrom = [&](uint32_t lane) {
    const auto follows = wordsAt(lane) - wordsAt(lane - 1) == laneBytes;
    return static_cast<uint64_t>(_mm_movemask_ps(std::bit_cast<__m128>(follows))) << lane;
  };
  uint64_t followers = fourFrom(1);
  for (uint32_t lane = 4; lane < ir::kWaveSize; lane += 4) followers |= fourFrom(lane);
  return followers;
}

const std::byte* StoredValues::gather(const WaveAccess& access) {
  std::byte* values = buffer_.data() + kLineBytes;
  const size_t laneBytes = access.access.bytes;
  if (access.data[0].elements != nullptr && access.data[0].bytes == laneBytes) {
    std::memcpy(values, access.data[0].elements, laneBytes * ir::kWaveSize);
    return values;
  }
  for (size_t done = 0; const ir::Lanes& operand : access.data) {
    const auto copy = [&]<class Element>(Element) {
      for (uint64_t left = access.lanes; left != 0; left &= left - 1) {
        const uint32_t lane = std::countr_zero(left);
        const auto element = static_cast<Element>(operand[lane]);
        std::memcpy(values + lane * laneBytes + done, &element, sizeof element);
      }
      done += sizeof(Element);
    };
    switch (std::min<size_t>(operand.bytes, laneBytes - done)) {
      case 1: copy(uint8_t{}); break;
      case 2: copy(uint16_t{}); break;
      case 4: copy(uint32_t{}); break;
      case 8: copy(uint64_t{}); break;
      default: break;
    }
  }
  return values;
}

}  // namespace wavetank::check::waves
