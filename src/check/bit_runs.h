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
  if (start >= end) return true;
  const size_t last = (end - 1) / 64;
  uint64_t bits = UINT64_MAX << start % 64;
  for (size_t word = start / 64;; word++, bits = UINT64_MAX) {
    if (!visit(word, word == last ? bits & UINT64_MAX >> -end % 64 : bits)) return false;
    if (word == last) return true;
  }
}

}  // namespace wavetank::check
