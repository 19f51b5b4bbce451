// Floating-point functions that the IR lacks, as sequences without branches.
#pragma once

#include "lift/expr.h"

namespace wavetank::lift {

// Of a float or a double, by the width of the value.
struct FloatFormat {
  explicit FloatFormat(Expr value)
      : fractionBits(value.isWide() ? 52 : 23), exponentBits(value.isWide() ? 11 : 8) {}

  int bias() const { return (1 << (exponentBits - 1)) - 1; }
  int specialExponent() const { return (1 << exponentBits) - 1; }  // of infinities and NaNs
  int exponentOffset() const { return fractionBits % 32; }         // in the high word

  int fractionBits;
  int exponentBits;
};

// For floats and doubles.
Expr exponentField(Expr x);
Expr twoToThe(int power, Expr like);
Expr infinity(Expr like);
Expr isInfinite(Expr x);
Expr isZero(Expr x);
Expr withSignOf(Expr magnitude, Expr sign);  // the magnitude's own sign bit is clear
Expr flushDenormal(Expr x);
Expr ldexp(Expr x, Expr power);
Expr frexpMantissa(Expr x);  // infinities and NaNs stay
Expr frexpExponent(Expr x);  // 0 for those

// For floats. The first two are within 1 ULP, and give and take no denormals.
Expr exp2(Expr x);
Expr log2(Expr x);
Expr sinOfTurns(Expr x);
Expr cosOfTurns(Expr x);

// Takes and gives the bits of a half.
Expr flushHalf(Expr bits);
// For halves held in floats: a result that rounds to a half as the exact one would.
Expr halfFma(Expr a, Expr b, Expr c);

// gfx942's floats of 8 bits. They have no infinity, and the pattern of -0 is their NaN.
struct ByteFormat {
  int fractionBits;
  int bias;
};
constexpr ByteFormat kFp8{3, 8};
constexpr ByteFormat kBf8{2, 16};
Expr byteToFloat(Expr byte, ByteFormat format);
Expr floatToByte(Expr x, ByteFormat format);  // to nearest even; what is too large gives NaN

// 53 bits of 2/pi, for reducing the double `x`.
Expr twoOverPiSegment(Expr x, Expr segment);

}  // namespace wavetank::lift
