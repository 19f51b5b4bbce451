// Exact arithmetic, with the host compiler as the reference. Built with -fwrapv and without contraction.

#include <cmath>
#include <limits>

#include "instructions/expressions.h"

namespace wavetank::test {

template <class T>
constexpr bool divides(T a, T b) {
  return b != 0 && !(std::is_signed_v<T> && a == std::numeric_limits<T>::min() && b == T(-1));
}

template <class T>
constexpr T saturatingAdd(T a, T b) {
  T sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b > 0 ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
}

// Out of range, the conversion is undefined.
template <class Integer, class T>
constexpr Integer convert(T value) {
  const double limit = 2.0 * (std::numeric_limits<Integer>::max() / 2 + 1);
  const double exact = value;
  return exact < limit && exact >= (std::is_signed_v<Integer> ? -limit : 0) ? static_cast<Integer>(value) : 0;
}

template <class T, Cases kCases>
void addIntegers(const std::string& name) {
  using U = BitsOf<T>;
  using Twice = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  static constexpr int kBits = 8 * sizeof(T);
  addExpressions<T, kCases>(
      name, BOTH(T(a + b)), BOTH(T(a - b - c)), BOTH(T(a * b + c)), BOTH(T(a < 0 ? -a : a)),
      BOTH(T((a & b) | (~a & c))), BOTH(T(~(a ^ b))), BOTH(T(U(a) << (b & (kBits - 1)))),
      BOTH(T(a >> (b & (kBits - 1)))), BOTH(T(U(a) << (b & (kBits - 1)) | U(a) >> (-b & (kBits - 1)))),
      BOTH(T(a >> 3 & 15)), BOTH(a < b), BOTH(a >= b && b != c), BOTH(a < b ? a : b),
      BOTH(a < b   ? b
           : a > c ? c
                   : a),
      BOTH(T(Twice(a) * b >> kBits)), BOTH(saturatingAdd(a, b)), BOTH(__builtin_mul_overflow(a, b, &c)),
      BOTH(__builtin_sub_overflow(a, b, &c)), BOTH(__builtin_popcountll(U(a))),
      BOTH(a ? __builtin_clzll(U(a)) : 64), BOTH(a ? __builtin_ctzll(U(a)) : 64), BOTH(__builtin_bswap64(a)),
      BOTH(__builtin_bitreverse64(a)), BOTH(i64(a) * i8(b)), BOTH(u64(Twice(a) * 0x10001 + b >> 33)));
  addExpressions<T, kCases>(name, BOTH(T(divides(a, b) ? a / b : 0)), BOTH(T(divides(a, b) ? a % b : 0)),
                            BOTH(T(a / 7)), BOTH(T(a % 10)), BOTH(T(a / 16)), BOTH(f32(a)), BOTH(f64(a)),
                            BOTH(f16(f32(a))));
}

template <class T>
void addFloats(const std::string& name) {
  addExpressions<T>(name, BOTH(T(a + b)), BOTH(T(a - b)), BOTH(T(a * b)), BOTH(T(T(a * b) + c)),
                    BOTH(T(a / b)), BOTH(T(1 / a)), BOTH(T(a / 3)), BOTH(T(-a)), BOTH(a < b), BOTH(!(a <= b)),
                    BOTH(a == b), BOTH(a != b), BOTH(a > b ? a : b), BOTH(f32(a)), BOTH(f64(a)), BOTH(f16(a)),
                    BOTH(convert<i16>(a)), BOTH(convert<u8>(a)), BOTH(convert<i32>(a)), BOTH(convert<u32>(a)),
                    BOTH(convert<i64>(a)), BOTH(convert<u64>(a)));
}

// The sign of a zero is open for fmin and fmax, and clang 15's round adds +0 to it.
template <class T>
void addExactFunctions(const std::string& name) {
  addExpressions<T>(name, BOTH(std::sqrt(a)).within({sizeof(T) == 8 ? 1U : 0U}), BOTH(std::fma(a, b, c)),
                    BOTH(std::fabs(a)), BOTH(std::copysign(a, b)), BOTH(std::fmin(a, b)).within({0, 0, true}),
                    BOTH(std::fmax(a, b)).within({0, 0, true}), BOTH(std::floor(a)), BOTH(std::ceil(a)),
                    BOTH(std::trunc(a)), BOTH(std::rint(a)), BOTH(std::round(a)).within({0, 0, true}),
                    BOTH(std::ldexp(a, convert<i16>(b))), BOTH(std::logb(a)), BOTH(std::fdim(a, b)),
                    BOTH(std::isnan(a)), BOTH(std::isinf(a)), BOTH(std::isfinite(a)), BOTH(std::fmod(a, b)),
                    BOTH(std::remainder(a, b)).within({0, 0, true}));
}

template <class Element>
using Pair __attribute__((ext_vector_type(2))) = Element;

// One half of an operation on pairs, which the compiler packs.
template <class T>
void addPairs(const std::string& name) {
  using P = Pair<T>;
  addExpressions<T>(name, BOTH((P{a, b} * P{c, a} + P{b, b}).yx[toBits(c) & 1]),
                    BOTH((P{a, b} - P{c, c}.yx)[toBits(b) & 1]), BOTH((-P{a, b} * 2)[toBits(c) & 1]));
}

}  // namespace wavetank::test

int main(int argc, char** argv) {
  using namespace wavetank::test;
  addIntegers<i8, Cases::ByLane>("i8");
  addIntegers<u16, Cases::ByLane>("u16");
  addIntegers<i32, Cases::ByLane>("i32");
  addIntegers<u64, Cases::ByLane>("u64");
  // At -O0 each expression is several functions to compile, and none uses scalar instructions.
#ifdef __OPTIMIZE__
  addIntegers<u8, Cases::ByLane>("u8");
  addIntegers<i16, Cases::ByLane>("i16");
  addIntegers<u32, Cases::ByLane>("u32");
  addIntegers<i64, Cases::ByLane>("i64");
  addIntegers<i16, Cases::ByGroup>("uniform i16");
  addIntegers<i32, Cases::ByGroup>("uniform i32");
  addIntegers<u32, Cases::ByGroup>("uniform u32");
  addIntegers<i64, Cases::ByGroup>("uniform i64");
  addIntegers<u64, Cases::ByGroup>("uniform u64");
#endif
  addFloats<f16>("f16");
  addFloats<f32>("f32");
  addFloats<f64>("f64");
  addExactFunctions<f32>("f32");
  addExactFunctions<f64>("f64");
  addPairs<i16>("i16 pair");
  addPairs<f16>("f16 pair");
  addPairs<f32>("f32 pair");
  return runTests(argc, argv);
}
