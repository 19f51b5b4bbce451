// Runs of bits in arrays of 64-bit words.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace wavetank::check {

constexpr uint64_t lowBits(size_t count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

// Calls `visit(word's number, its bits)` for the bits from `start` to `end`, while that returns true.
template <class Visit>
[[gnu::always_inline]] inline bool everyWord(size_t start, size_t end, Visit visit) {
  while (start < end) {
    const size_t count = std::min(64 - start % 64, end - start);
    if (!visit(start / 64, UINT64_MAX >> (64 - count) << start % 64)) return false;
    start += count;
  }
  return true;
}

}  // namespace wavetank::check
