// Integer operations that the scalar and vector units share.
#pragma once

#include "lift/expr.h"

namespace wavetank::lift {

// `width` ones, taken modulo the width of `like`.
inline Expr onesLike(Expr like, Expr width) { return (like.withBits(1) << width) - 1; }

// These give a B32, which is -1 if there is no such bit.
inline Expr firstOneFromBottom(Expr a) { return select(isSet(a), low(apply(Op::TrailingZeros, a)), -1); }
inline Expr firstOneFromTop(Expr a) { return select(isSet(a), low(apply(Op::LeadingZeros, a)), -1); }
inline Expr firstUnlikeSign(Expr a) { return firstOneFromTop(a ^ shiftRightSigned(a, a.width() - 1)); }

// For a width from 0 to all of `a`.
inline Expr signExtendFrom(Expr a, Expr width) {
  return select(isSet(width), shiftRightSigned(a << -width, -width), 0);
}

inline Expr addWithCarry(Expr a, Expr b, Expr in, Expr& out) {
  out = apply(Op::Carry, a, b, in);
  return apply(Op::AddWithCarry, a, b, in);
}

inline Expr subtractWithBorrow(Expr a, Expr b, Expr in, Expr& out) {
  out = apply(Op::Borrow, a, b, in);
  return apply(Op::SubWithBorrow, a, b, in);
}

// From a B64 to a B32.
inline Expr saturateSigned(Expr wide) { return low(clampSigned(wide, INT32_MIN, INT32_MAX)); }
inline Expr saturateUnsigned(Expr wide) { return low(minUnsigned(wide, UINT32_MAX)); }

}  // namespace wavetank::lift
