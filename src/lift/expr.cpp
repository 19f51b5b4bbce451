#include "lift/expr.h"

namespace wavetank::lift {
namespace {

Expr shift(Op op, Expr a, Term count) { return apply(op, a, count.as(Type::B32, a.graph)); }
uint32_t lowBits(uint32_t width) { return UINT32_MAX >> (32 - width); }

}  // namespace

Expr Expr::withBits(uint64_t bits) const { return {graph, graph->constant(type(), bits)}; }

Expr Expr::withNumber(double number) const {
  return {graph, isWide() ? graph->f64(number) : graph->f32(static_cast<float>(number))};
}

Expr Term::as(Type type, ir::Graph* graph) const {
  return expr_.exists() ? expr_ : Expr{graph, graph->constant(type, bits_)};
}

Expr apply(Op op, Expr a) { return {a.graph, a.graph->op(op, a.value)}; }
Expr apply(Op op, Expr a, Term b) { return {a.graph, a.graph->op(op, a.value, b.like(a).value)}; }
Expr apply(Op op, Expr a, Expr b, Expr c) { return {a.graph, a.graph->op(op, a.value, b.value, c.value)}; }

Expr operator+(Expr a, Term b) { return apply(Op::Add, a, b); }
Expr operator-(Expr a, Term b) { return apply(Op::Sub, a, b); }
Expr operator*(Expr a, Term b) { return apply(Op::Mul, a, b); }
Expr operator&(Expr a, Term b) { return apply(Op::And, a, b); }
Expr operator|(Expr a, Term b) { return apply(Op::Or, a, b); }
Expr operator^(Expr a, Term b) { return apply(Op::Xor, a, b); }
Expr operator~(Expr a) { return apply(Op::Not, a); }
Expr operator-(Expr a) { return a.withBits(0) - a; }
Expr operator<<(Expr a, Term count) { return shift(Op::Shl, a, count); }
Expr operator>>(Expr a, Term count) { return shift(Op::LShr, a, count); }
Expr shiftRightSigned(Expr a, Term count) { return shift(Op::AShr, a, count); }

Expr equal(Expr a, Term b) { return apply(Op::Eq, a, b); }
Expr isSet(Expr a) { return ~equal(a, 0); }
Expr isNegative(Expr a) { return lessSigned(a, 0); }
Expr lessSigned(Expr a, Term b) { return apply(Op::LtS, a, b); }
Expr lessUnsigned(Expr a, Term b) { return apply(Op::LtU, a, b); }
Expr minSigned(Expr a, Term b) { return apply(Op::MinS, a, b); }
Expr maxSigned(Expr a, Term b) { return apply(Op::MaxS, a, b); }
Expr minUnsigned(Expr a, Term b) { return apply(Op::MinU, a, b); }
Expr maxUnsigned(Expr a, Term b) { return apply(Op::MaxU, a, b); }
Expr clampSigned(Expr a, int64_t least, int64_t most) { return minSigned(maxSigned(a, least), most); }

Expr select(Expr condition, Term ifTrue, Term ifFalse) {
  const Type type = ifTrue.typeOr(ifFalse.typeOr(Type::B32));
  return apply(Op::Select, condition, ifTrue.as(type, condition.graph), ifFalse.as(type, condition.graph));
}

Expr low(Expr a) { return a.isWide() ? apply(Op::Lo, a) : a; }
Expr zeroExtend(Expr a) { return a.isWide() ? a : apply(Op::ZExt, a); }
Expr signExtend(Expr a) { return a.isWide() ? a : apply(Op::SExt, a); }
Expr high(Expr a) { return a.isWide() ? apply(Op::Hi, a) : a; }
Expr pack(Expr lowWord, Expr highWord) { return apply(Op::Pack, lowWord, highWord); }
Expr packHalves(Expr lowHalf, Expr highHalf) { return (lowHalf & 0xffff) | (highHalf << 16); }

Expr bitField(Expr a, uint32_t offset, uint32_t width) {
  const Expr shifted = offset == 0 ? a : a >> offset;
  return offset + width >= 32 ? shifted : shifted & lowBits(width);
}

Expr signedField(Expr a, uint32_t offset, uint32_t width) {
  return shiftRightSigned(a << (32 - offset - width), 32 - width);
}

Expr insertField(Expr a, uint32_t offset, uint32_t width, Expr field) {
  return (a & ~(lowBits(width) << offset)) | (bitField(field, 0, width) << offset);
}

Expr testBit(Expr a, Term position) { return isSet(a & (a.withBits(1) << position)); }

Expr fadd(Expr a, Expr b) { return apply(Op::FAdd, a, b); }
Expr fsub(Expr a, Expr b) { return apply(Op::FSub, a, b); }
Expr fmul(Expr a, Expr b) { return apply(Op::FMul, a, b); }
Expr fma(Expr a, Expr b, Expr c) { return apply(Op::Fma, a, b, c); }
Expr fneg(Expr a) { return apply(Op::FNeg, a); }
Expr fabs(Expr a) { return apply(Op::FAbs, a); }
Expr fmin(Expr a, Expr b) { return apply(Op::FMin, a, b); }
Expr fmax(Expr a, Expr b) { return apply(Op::FMax, a, b); }
Expr fless(Expr a, Expr b) { return apply(Op::FLt, a, b); }
Expr fequal(Expr a, Expr b) { return apply(Op::FEq, a, b); }
Expr isNan(Expr a) { return apply(Op::FUnordered, a, a); }

}  // namespace wavetank::lift
