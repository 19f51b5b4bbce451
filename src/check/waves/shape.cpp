#include "check/waves/shape.h"

namespace wavetank::check::waves {

void narrow(const uint64_t* wide, LaneWords& lows) {
  for (uint32_t lane = 0; lane < ir::kWaveSize; lane++) lows[lane] = static_cast<uint32_t>(wide[lane]);
}

bool areEndToEnd(const uint32_t* lows, uint32_t laneBytes) {
  uint32_t wrong = 0;
  uint32_t expected = lows[0];
  for (uint32_t lane = 0; lane < ir::kWaveSize; lane++, expected += laneBytes) wrong |= lows[lane] ^ expected;
  return wrong == 0;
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
