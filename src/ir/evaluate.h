// What each lane-wise operation computes, for one lane. Constant folding and the interpreter both use
// these definitions; they are written so that a compiler can vectorise a loop over them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "ir/ir.h"

namespace wavetank::ir {

constexpr bool isLaneWise(Op op) { return op >= Op::Add && op <= Op::ToUnsigned; }

// The operand whose type picks between the 32-bit and the 64-bit form.
constexpr size_t sizingOperand(Op op) { return op == Op::Select ? 1 : 0; }

// Bools are 0 or 1 here. `wide` is whether the sizing operand is a B64. Reduce the result to its type.
using Evaluator = uint64_t (*)(uint64_t a, uint64_t b, uint64_t c);
Evaluator evaluatorFor(Op op, bool wide);

namespace lane {

template <class T>
using Float = std::conditional_t<sizeof(T) == 8, double, float>;
template <class T>
constexpr T kSignBit = T{1} << (sizeof(T) * 8 - 1);

template <class F>
[[gnu::always_inline]] inline auto bits(F number) {
  return std::bit_cast<std::conditional_t<sizeof(F) == 8, uint64_t, uint32_t>>(number);
}

[[gnu::always_inline]] inline uint32_t halfToFloat(uint32_t half) {
  const uint32_t shifted = (half & 0x7fffU) << 13U;
  const uint32_t finite = bits(std::bit_cast<float>(shifted) * 0x1p112F);
  const uint32_t special = shifted | 0x7f80'0000U | (shifted > 0x0f80'0000U ? 0x0040'0000U : 0);
  return (half & 0x8000U) << 16U | (shifted >= 0x0f80'0000U ? special : finite);
}

[[gnu::always_inline]] inline uint32_t floatToHalf(uint32_t single) {
  const uint32_t size = single & 0x7fff'ffffU;
  // Adding one half leaves a denormal's rounded digits at the bottom of the sum.
  const uint32_t tiny = bits(std::bit_cast<float>(size) + 0.5F) - bits(0.5F);
  const uint32_t normal = (size - 0x3800'0000U + 0xfffU + (size >> 13U & 1U)) >> 13U;
  const uint32_t finite = size < 0x3880'0000U ? tiny : std::min(normal, 0x7c00U);
  return (single >> 16U & 0x8000U) | (size > 0x7f80'0000U ? 0x7e00U | (size >> 13U & 0x3ffU) : finite);
}

template <class T>
[[gnu::always_inline]] inline T reverseBits(T a) {
  constexpr T kAll = ~T{0};
  a = (a >> 1U & kAll / 3) | (a & kAll / 3) << 1U;
  a = (a >> 2U & kAll / 5) | (a & kAll / 5) << 2U;
  a = (a >> 4U & kAll / 17) | (a & kAll / 17) << 4U;
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(a);
  return __builtin_bswap32(a);
}

template <class Integer, class F>
[[gnu::always_inline]] inline uint32_t saturate(F number) {
  constexpr double kLeast = std::numeric_limits<Integer>::min();
  constexpr double kMost = std::numeric_limits<Integer>::max();
  const double known = std::isnan(number) ? 0.0 : number;
  return static_cast<Integer>(known < kLeast ? kLeast : known > kMost ? kMost : known);
}

// NOLINTBEGIN(readability-function-cognitive-complexity,readability-function-size): one line an operation

template <Op op, class T>
[[gnu::always_inline]] inline uint64_t integer(T a, T b, T c) {
  using Signed = std::make_signed_t<T>;
  [[maybe_unused]] const T count = b & (sizeof(T) * 8 - 1);
  if constexpr (op == Op::Add) return a + b;
  if constexpr (op == Op::Sub) return a - b;
  if constexpr (op == Op::Mul) return a * b;
  if constexpr (op == Op::MulHiU) return uint64_t{a} * b >> 32U;
  if constexpr (op == Op::MulHiS) return int64_t{int32_t(a)} * int32_t(b) >> 32;
  if constexpr (op == Op::And) return a & b;
  if constexpr (op == Op::Or) return a | b;
  if constexpr (op == Op::Xor) return a ^ b;
  if constexpr (op == Op::Not) return ~a;
  if constexpr (op == Op::Shl) return a << count;
  if constexpr (op == Op::LShr) return a >> count;
  if constexpr (op == Op::AShr) return T(Signed(a) >> count);
  if constexpr (op == Op::MinS) return Signed(a) < Signed(b) ? a : b;
  if constexpr (op == Op::MaxS) return Signed(a) < Signed(b) ? b : a;
  if constexpr (op == Op::MinU) return a < b ? a : b;
  if constexpr (op == Op::MaxU) return a < b ? b : a;
  if constexpr (op == Op::PopCount) return std::popcount(a);
  if constexpr (op == Op::LeadingZeros) return std::countl_zero(a);
  if constexpr (op == Op::TrailingZeros) return std::countr_zero(a);
  if constexpr (op == Op::BitReverse) return reverseBits(a);
  if constexpr (op == Op::AddWithCarry) return a + b + c;
  if constexpr (op == Op::Carry) return (T(a + b) < a) | (T(a + b + c) < c);
  if constexpr (op == Op::SubWithBorrow) return a - b - c;
  if constexpr (op == Op::Borrow) return (a < b) | (T(a - b) < c);
  if constexpr (op == Op::Eq) return a == b;
  if constexpr (op == Op::LtS) return Signed(a) < Signed(b);
  if constexpr (op == Op::LtU) return a < b;
  if constexpr (op == Op::Select) return a != 0 ? b : c;
  if constexpr (op == Op::Lo) return uint32_t(a);
  if constexpr (op == Op::Hi) return uint64_t{a} >> 32U;
  if constexpr (op == Op::Pack) return uint64_t{b} << 32U | a;
  if constexpr (op == Op::ZExt) return a;
  if constexpr (op == Op::SExt) return int64_t{int32_t(a)};
  __builtin_unreachable();
}

template <Op op, class T>
[[gnu::always_inline]] inline uint64_t floating(T a, T b, T c) {
  using F = Float<T>;
  [[maybe_unused]] const F x = std::bit_cast<F>(a);
  [[maybe_unused]] const F y = std::bit_cast<F>(b);
  [[maybe_unused]] const F z = std::bit_cast<F>(c);
  if constexpr (op == Op::FEq) return x == y;
  if constexpr (op == Op::FNe) return (x < y) | (x > y);
  if constexpr (op == Op::FLt) return x < y;
  if constexpr (op == Op::FLe) return x <= y;
  if constexpr (op == Op::FUnordered) return std::isunordered(x, y);
  if constexpr (op == Op::FAdd) return bits(x + y);
  if constexpr (op == Op::FSub) return bits(x - y);
  if constexpr (op == Op::FMul) return bits(x * y);
  if constexpr (op == Op::FDiv) return bits(x / y);
  if constexpr (op == Op::Fma) return bits(std::fma(x, y, z));
  if constexpr (op == Op::FSqrt) return bits(std::sqrt(x));
  if constexpr (op == Op::FRcp) return bits(1 / x);
  if constexpr (op == Op::FRsq) return bits(1 / std::sqrt(x));
  if constexpr (op == Op::FNeg) return a ^ kSignBit<T>;
  if constexpr (op == Op::FAbs) return a & ~kSignBit<T>;
  if constexpr (op == Op::FMin) return x == y ? T(a | b) : (x < y) | std::isnan(y) ? a : b;
  if constexpr (op == Op::FMax) return x == y ? T(a & b) : (x > y) | std::isnan(y) ? a : b;
  if constexpr (op == Op::FFloor) return bits(std::floor(x));
  if constexpr (op == Op::FCeil) return bits(std::ceil(x));
  if constexpr (op == Op::FTrunc) return bits(std::trunc(x));
  if constexpr (op == Op::FRoundEven) return bits(std::nearbyint(x));
  if constexpr (op == Op::FlushDenormal) return (a & bits(F(INFINITY))) == 0 ? T(a & kSignBit<T>) : a;
  if constexpr (op == Op::FloatToDouble) return bits(double{x});
  if constexpr (op == Op::DoubleToFloat) return bits(float(x));
  if constexpr (op == Op::HalfToFloat) return halfToFloat(a);
  if constexpr (op == Op::FloatToHalf) return floatToHalf(a);
  if constexpr (op == Op::SignedToFloat) return bits(float(int32_t(a)));
  if constexpr (op == Op::UnsignedToFloat) return bits(float(uint32_t(a)));
  if constexpr (op == Op::SignedToDouble) return bits(double(int32_t(a)));
  if constexpr (op == Op::UnsignedToDouble) return bits(double(uint32_t(a)));
  if constexpr (op == Op::ToSigned) return saturate<int32_t>(x);
  if constexpr (op == Op::ToUnsigned) return saturate<uint32_t>(x);
  __builtin_unreachable();
}

// NOLINTEND(readability-function-cognitive-complexity,readability-function-size)

}  // namespace lane

constexpr bool isFloating(Op op) {
  return (op >= Op::FEq && op <= Op::FUnordered) || (op >= Op::FAdd && op <= Op::ToUnsigned);
}

// T is the sizing operand's type; the other operands are zero-extended to it.
template <Op op, class T>
[[gnu::always_inline]] inline uint64_t evaluate(T a, T b, T c) {
  if constexpr (isFloating(op)) return lane::floating<op>(a, b, c);
  return lane::integer<op>(a, b, c);
}

}  // namespace wavetank::ir
