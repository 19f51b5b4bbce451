// Floating-point definitions that several families share.
#pragma once

#include <cmath>

#include "common/values.h"

namespace wavetank::test {

// Wide enough that a sum or product of halves is exact, so that it is rounded only once.
template <class T>
auto wide(T value) {
  return static_cast<std::conditional_t<std::is_same_v<T, f16>, long double, T>>(value);
}

template <class T>
bool isNan(T value) {
  return std::isnan(wide(value));
}

template <class T>
T fused(T a, T b, T c) {
  if constexpr (std::is_same_v<T, f16>) {
    return static_cast<f16>(wide(a) * wide(b) + wide(c));
  } else {
    return std::fma(a, b, c);
  }
}

// These ignore one quiet NaN, and put -0 below +0.
template <class T>
T minimum(T a, T b) {
  return isNan(b) || a < b || (a == b && std::signbit(wide(a))) ? a : b;
}

template <class T>
T maximum(T a, T b) {
  return isNan(b) || a > b || (a == b && !std::signbit(wide(a))) ? a : b;
}

template <class T>
bool isDenormal(T value) {
  return isDenormal(typeOf<T>(), toBits(value));
}

template <class T>
T flushed(T value) {
  return fromBits<T>(flushDenormal(typeOf<T>(), toBits(value)));
}

}  // namespace wavetank::test
