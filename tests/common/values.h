// Operands to test with, and how results are compared. A value travels as its bits in a uint64_t.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "common/random.h"

namespace wavetank::test {

using i8 = int8_t;
using u8 = uint8_t;
using i16 = int16_t;
using u16 = uint16_t;
using i32 = int32_t;
using u32 = uint32_t;
using i64 = int64_t;
using u64 = uint64_t;
using f16 = _Float16;
using f32 = float;
using f64 = double;

enum class Type : u8 { Bool, I8, I16, I32, I64, F16, F32, F64 };

constexpr bool isFloat(Type type) { return type >= Type::F16; }

constexpr int widthOf(Type type) {
  constexpr int kWidths[] = {1, 8, 16, 32, 64, 16, 32, 64};
  return kWidths[static_cast<int>(type)];
}

template <class T>
constexpr Type typeOf() {
  if (std::is_same_v<T, bool>) return Type::Bool;
  if (std::is_same_v<T, f16>) return Type::F16;
  if (std::is_same_v<T, f32>) return Type::F32;
  if (std::is_same_v<T, f64>) return Type::F64;
  return sizeof(T) == 1 ? Type::I8 : sizeof(T) == 2 ? Type::I16 : sizeof(T) == 4 ? Type::I32 : Type::I64;
}

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, u8,
                       std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;

template <class T>
constexpr u64 toBits(T value) {
  return __builtin_bit_cast(BitsOf<T>, value);
}

template <class T>
constexpr T fromBits(u64 bits) {
  return __builtin_bit_cast(T, static_cast<BitsOf<T>>(bits));
}

constexpr u64 lowBits(int count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

constexpr i64 signExtend(u64 bits, int width) {
  return static_cast<i64>(bits << (64 - width)) >> (64 - width);
}

// For floating-point types.
double toDouble(Type type, u64 bits);
u64 roundTo(Type type, long double value);
bool isDenormal(Type type, u64 bits);
u64 flushDenormal(Type type, u64 bits);

// An edge value or a random one. NaNs are quiet.
u64 sampleValue(Type type, Random& random);

// Cases below this number pair each edge value of operand 0 with each of operand 1.
constexpr u32 kEdgeCases = 2048;
u64 operandValue(Type type, u32 caseIndex, int operand, Random& random);

// How far a floating-point result may be from the expected one: within either bound.
struct Tolerance {
  u64 ulps = 0;
  double absolute = 0;
  bool eitherZero = false;
};

// Any NaN matches any other.
bool matches(Type type, u64 got, u64 expected, Tolerance tolerance = {});

std::string hex(u64 bits);
std::string describe(Type type, u64 bits);

}  // namespace wavetank::test
