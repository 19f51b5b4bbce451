// Floating-point definitions that several families share.
#pragma once

#include <cmath>
#include <optional>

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

// Rounds the product, and flushes denormals in every mode. Our sources do not say whether it flushes the
// product, nor what becomes of halves that are denormal.
template <class T>
std::optional<T> unfused(T a, T b, T c) {
  const T product = static_cast<T>(wide(flushed(a)) * wide(flushed(b)));
  const T sum = static_cast<T>(wide(product) + wide(flushed(c)));
  const bool anyDenormal = isDenormal(a) || isDenormal(b) || isDenormal(c) || isDenormal(sum);
  if (isDenormal(product) || (sizeof(T) == 2 && anyDenormal)) return {};
  return flushed(sum);
}

}  // namespace wavetank::test
