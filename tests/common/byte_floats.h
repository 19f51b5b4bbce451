// gfx942's floats of 8 bits, as LLVM's Float8E4M3FNUZ and Float8E5M2FNUZ define them.
#pragma once

#include <cmath>

namespace wavetank::test {

// A byte of 0x80 is no number, but this gives it the value that would follow the largest.
inline double byteFloatSize(int byte, int fractionBits) {
  const int exponent = byte >> fractionBits;
  const int fraction = byte % (1 << fractionBits);
  const int bias = 64 >> fractionBits;
  if (exponent == 0) return std::ldexp(fraction, 1 - bias - fractionBits);
  return std::ldexp((1 << fractionBits) + fraction, exponent - bias - fractionBits);
}

inline double byteFloatValue(int byte, int fractionBits) {
  if (byte == 0x80) return NAN;
  return byte > 0x80 ? -byteFloatSize(byte - 0x80, fractionBits) : byteFloatSize(byte, fractionBits);
}

// Ties go to an even byte.
inline int nearestByteFloat(double number, int fractionBits) {
  int byte = 0;
  for (; byte < 0x80; ++byte) {
    const double middle = (byteFloatSize(byte, fractionBits) + byteFloatSize(byte + 1, fractionBits)) / 2;
    if (std::fabs(number) < middle || (std::fabs(number) == middle && byte % 2 == 0)) break;
  }
  return byte != 0 && number < 0 ? byte | 0x80 : byte;
}

}  // namespace wavetank::test
