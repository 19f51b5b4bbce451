#include "lift/float_math.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

namespace wavetank::lift {
namespace {

// Minimax fits, lowest power first, each coefficient rounded to a float before the next was fitted.
// (2^x - 1) / x, for |x| <= 1/2
constexpr std::array kExp2{0.693147182F,   0.240226477F,   0.0555035956F,
                           0.00961849932F, 0.00133909716F, 0.000153293309F};
// log2(1 + x) / x - kLog2OfE, for 1 + x between sqrt(1/2) and sqrt(2)
constexpr float kSqrtOfHalf = 0.707106769F;
constexpr float kLog2OfE = 1.44269502F;
constexpr std::array kLog2{1.92596299e-08F, -0.721347332F, 0.480898172F,  -0.360698581F, 0.288573414F,
                           -0.239572257F,   0.20444873F,   -0.191303566F, 0.187304601F,  -0.11075829F};
// sin(2 pi x) / x in powers of x^2, for |x| <= 1/4
constexpr std::array kSin{6.28318548F, -41.3417625F, 81.6082916F, -76.7189789F, 40.8036575F};

// The bits after the binary point.
constexpr std::array<uint64_t, 19> kTwoOverPi{
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

Expr polynomial(Expr x, std::span<const float> coefficients) {
  Expr sum = x.withNumber(coefficients.back());
  for (size_t i = coefficients.size() - 1; i-- > 0;) sum = fma(sum, x, x.withNumber(coefficients[i]));
  return sum;
}

Expr withHighWord(Expr x, Expr word) { return x.isWide() ? pack(low(x), word) : word; }

// For a power that a normal double has.
Expr doubleTwoToThe(Expr power) { return pack(power.withBits(0), (power + 1023) << 20); }

constexpr int kNormalizingPower = 64;
Expr normalized(Expr x) {
  return select(equal(exponentField(x), 0), fmul(x, twoToThe(kNormalizingPower, x)), x);
}
Expr hasNoExponent(Expr x) { return isZero(x) | equal(exponentField(x), FloatFormat(x).specialExponent()); }

Expr sinNearZero(Expr turns) { return fmul(turns, polynomial(fmul(turns, turns), kSin)); }
Expr partOfTurn(Expr x) { return fsub(x, apply(Op::FRoundEven, x)); }

}  // namespace

Expr exponentField(Expr x) {
  const FloatFormat format(x);
  return bitField(high(x), format.exponentOffset(), format.exponentBits);
}

Expr twoToThe(int power, Expr like) { return like.withNumber(std::ldexp(1.0, power)); }
Expr infinity(Expr like) { return like.withNumber(std::numeric_limits<double>::infinity()); }
Expr isInfinite(Expr x) { return fequal(fabs(x), infinity(x)); }
Expr isZero(Expr x) { return fequal(x, x.withNumber(0)); }
Expr withSignOf(Expr magnitude, Expr sign) { return magnitude | (sign & sign.withNumber(-0.0)); }
Expr flushDenormal(Expr x) { return apply(Op::FlushDenormal, x); }
Expr flushHalf(Expr bits) { return select(equal(bits & 0x7c00, 0), bits & 0x8000, bits); }

Expr byteToFloat(Expr byte, ByteFormat format) {
  const auto [fractionBits, bias] = format;
  const Expr magnitude = byte & 0x7f;
  const Expr denormal = fmul(apply(Op::SignedToFloat, magnitude), twoToThe(1 - bias - fractionBits, byte));
  const Expr normal = (magnitude << (23 - fractionBits)) + ((127 - bias) << 23);
  const Expr number = select(lessUnsigned(magnitude, 1 << fractionBits), denormal, normal);
  return select(equal(byte, 0x80), 0x7fc0'0000, withSignOf(number, byte << 24));
}

Expr floatToByte(Expr x, ByteFormat format) {
  const auto [fractionBits, bias] = format;
  const int dropped = 23 - fractionBits;
  const Expr size = fabs(x);
  const Expr denormal =
      apply(Op::ToSigned, apply(Op::FRoundEven, fmul(size, twoToThe(bias - 1 + fractionBits, x))));
  const Expr rounded = size + ((1 << (dropped - 1)) - 1) + bitField(size, dropped, 1);
  const Expr magnitude =
      select(fless(size, twoToThe(1 - bias, x)), denormal, (rounded - ((127 - bias) << 23)) >> dropped);
  const Expr sign = select(isSet(magnitude), (x >> 24) & 0x80, 0);
  return select(lessUnsigned(magnitude, 0x80), magnitude | sign, 0x80);
}

Expr ldexp(Expr x, Expr power) {
  if (const auto bits = power.constant()) {
    const auto known = static_cast<int32_t>(*bits);
    const int bias = FloatFormat(x).bias();
    if (known > -bias && known <= bias) return fmul(x, twoToThe(known, x));
  }
  if (!x.isWide()) {
    const Expr factor = doubleTwoToThe(clampSigned(power, -512, 512));
    return apply(Op::DoubleToFloat, fmul(apply(Op::FloatToDouble, x), factor));
  }
  // The largest step comes last, so an earlier one can round only what then vanishes.
  constexpr int kStep = 1022;
  const Expr last = clampSigned(power, -kStep, kStep);
  const Expr rest = clampSigned(power - last, -2 * kStep, 2 * kStep);
  const Expr first = shiftRightSigned(rest, 1);
  return fmul(fmul(fmul(x, doubleTwoToThe(first)), doubleTwoToThe(rest - first)), doubleTwoToThe(last));
}

Expr frexpMantissa(Expr x) {
  const FloatFormat format(x);
  const Expr normal = normalized(x);
  const Expr word = high(normal);
  const Expr scaled =
      insertField(word, format.exponentOffset(), format.exponentBits, word.withBits(format.bias() - 1));
  return select(hasNoExponent(x), x, withHighWord(normal, scaled));
}

Expr frexpExponent(Expr x) {
  const int bias = FloatFormat(x).bias() - 1;
  const Expr offset = select(equal(exponentField(x), 0), bias + kNormalizingPower, bias);
  return select(hasNoExponent(x), 0, exponentField(normalized(x)) - offset);
}

Expr exp2(Expr x) {
  // Adding this leaves the nearest integer in the low bits.
  const Expr rounder = x.withNumber(0x1.8p23);
  const Expr shifted = fadd(x, rounder);
  const Expr fraction = fsub(x, fsub(shifted, rounder));
  const Expr power = fma(polynomial(fraction, kExp2), fraction, x.withNumber(1)) + (shifted << 23);
  const Expr bounded = select(fless(x, x.withNumber(128)), power, fadd(x, infinity(x)));
  return select(fless(x, x.withNumber(-126)), 0, bounded);
}

Expr log2(Expr x) {
  const Expr exponent = shiftRightSigned(x - x.withNumber(kSqrtOfHalf), 23);
  const Expr f = fsub(x - (exponent << 23), x.withNumber(1));
  const Expr ofMantissa = fma(f, x.withNumber(kLog2OfE), fmul(f, polynomial(f, kLog2)));
  const Expr logarithm = fadd(apply(Op::SignedToFloat, exponent), ofMantissa);

  const Expr smallest = twoToThe(-126, x);
  const Expr isPositiveNormal = lessUnsigned(x - smallest, infinity(x) - smallest);
  const Expr infinityOrNan = x | shiftRightSigned(x, 31);
  return select(isPositiveNormal, logarithm,
                select(fless(fabs(x), smallest), fneg(infinity(x)), infinityOrNan));
}

Expr sinOfTurns(Expr x) {
  const Expr part = partOfTurn(x);
  const Expr folded = fmin(fabs(part), fsub(x.withNumber(0.5), fabs(part)));
  return withSignOf(sinNearZero(folded), select(isZero(x), x, part));
}

Expr cosOfTurns(Expr x) { return sinNearZero(fsub(x.withNumber(0.25), fabs(partOfTurn(x)))); }

// The product is exact. An inexact sum is moved to its odd neighbour, which no half is halfway to.
Expr halfFma(Expr a, Expr b, Expr c) {
  const Expr product = fmul(a, b);
  const Expr sum = fadd(product, c);
  const Expr addedPart = fsub(sum, product);
  const Expr error = fadd(fsub(product, fsub(sum, addedPart)), fsub(c, addedPart));
  const Expr truncated = sum + shiftRightSigned(sum ^ error, 31);
  return select(apply(Op::FNe, error, error.withNumber(0)), truncated | 1, sum);
}

Expr twoOverPiSegment(Expr x, Expr segment) {
  // Bits whose product with x is a multiple of 4 are skipped; for a huge x the rest would underflow.
  constexpr int kFirstExponentToSkip = 1077;
  constexpr int kFirstScaledExponent = 1968;
  const Expr exponent = exponentField(x);
  const Expr skipped = (segment & 31) * 53 + maxSigned(exponent - kFirstExponentToSkip, 0);
  Expr first = x.withBits(0);
  Expr second = first;
  for (size_t i = 0; i < kTwoOverPi.size(); ++i) {
    const Expr isHere = equal(skipped >> 6, i);
    first = select(isHere, kTwoOverPi[i], first);
    if (i + 1 < kTwoOverPi.size()) second = select(isHere, kTwoOverPi[i + 1], second);
  }
  const Expr bits = ((first << skipped) | (second >> 1 >> ~skipped)) >> 11;
  const Expr number =
      fma(apply(Op::UnsignedToDouble, high(bits)), twoToThe(32, x), apply(Op::UnsignedToDouble, low(bits)));
  return ldexp(number, select(lessSigned(exponent, kFirstScaledExponent), -53, 128 - 53) - skipped);
}

}  // namespace wavetank::lift
