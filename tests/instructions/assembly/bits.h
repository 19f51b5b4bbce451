// Bit-by-bit definitions that scalar and vector references share.
#pragma once

#include <algorithm>
#include <limits>

#include "instructions/assembly/row.h"

namespace wavetank::test {

template <class Predicate>
u64 eachBit(Predicate isSet) {
  u64 bits = 0;
  for (int i = 0; i < 64; ++i) bits |= u64{static_cast<bool>(isSet(i))} << i;
  return bits;
}

template <class Predicate>
u64 ballot(const Wave& wave, Predicate holds) {
  return eachBit(holds) & wave.exec;
}

inline u64 reverseBits(u64 bits, int width) {
  return eachBit([=](int i) { return i < width && bit(bits, width - 1 - i); });
}

// How many bits come before the first set one, or -1 if none is set.
inline i32 firstFromBottom(u64 bits, int width) {
  for (int i = 0; i < width; ++i) {
    if (bit(bits, i)) return i;
  }
  return -1;
}

inline i32 firstFromTop(u64 bits, int width) { return firstFromBottom(reverseBits(bits, width), width); }

template <class T>
T saturate(i64 value) {
  return static_cast<T>(std::clamp<i64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

inline u32 packHalves(u16 low, u16 high) { return low | u32{high} << 16; }

}  // namespace wavetank::test
