// The vector unit's moves and integer arithmetic.

#include "lift/alu.h"
#include "lift/bits.h"

namespace wavetank::lift {
namespace {

Expr carryIn(Alu& x) { return x.c.exists() ? x.c : x.wave.boolean(false); }

Expr addCarrying(Alu& x) {
  const Expr sum = addWithCarry(x.a, x.b, carryIn(x), x.flag);
  return x.in.clamp ? select(x.flag, -1, sum) : sum;
}

Expr subtractBorrowing(Alu& x, Expr a, Expr b) {
  const Expr difference = subtractWithBorrow(a, b, carryIn(x), x.flag);
  return x.in.clamp ? select(x.flag, 0, difference) : difference;
}

Expr addUnsigned(Alu& x) { return x.a + (x.in.clamp ? minUnsigned(x.b, ~x.a) : x.b); }
Expr subtractUnsigned(Alu& x, Expr a, Expr b) { return (x.in.clamp ? maxUnsigned(a, b) : a) - b; }

template <Op kOp>
Expr saturating(Alu& x) {
  if (!x.in.clamp) return apply(kOp, x.a, x.b);
  return saturateSigned(apply(kOp, signExtend(x.a), signExtend(x.b)));
}

Expr addend(Alu& x) { return x.c.exists() ? x.c : x.wave.b32(0); }

Expr multiplyAddUnsigned(Alu& x, Expr a, Expr b) {
  if (!x.in.clamp) return a * b + addend(x);
  return saturateUnsigned(zeroExtend(a) * zeroExtend(b) + zeroExtend(addend(x)));
}

Expr multiplyAddSigned(Alu& x, Expr a, Expr b) {
  if (!x.in.clamp) return a * b + addend(x);
  return saturateSigned(signExtend(a) * signExtend(b) + signExtend(addend(x)));
}

Expr u24(Expr a) { return bitField(a, 0, 24); }
Expr i24(Expr a) { return signedField(a, 0, 24); }

Expr wideMultiplyAddUnsigned(Alu& x) {
  const Expr sum = zeroExtend(x.a) * zeroExtend(x.b) + x.c;
  x.flag = lessUnsigned(sum, x.c);
  return x.in.clamp ? select(x.flag, -1, sum) : sum;
}

// The flag is the 65th bit of the sum.
Expr wideMultiplyAddSigned(Alu& x) {
  const Expr product = signExtend(x.a) * signExtend(x.b);
  const Expr sum = product + x.c;
  const Expr overflows = isNegative((sum ^ product) & (sum ^ x.c));
  x.flag = isNegative(sum) ^ overflows;
  return x.in.clamp ? select(overflows, shiftRightSigned(x.c, 63) ^ INT64_MAX, sum) : sum;
}

template <Op kMin, Op kMax>
Expr median(Alu& x) {
  return apply(kMax, apply(kMin, x.a, x.b), apply(kMin, apply(kMax, x.a, x.b), x.c));
}

template <Op kShift>
Expr shiftHalf(Alu& x) {
  return apply(kShift, x.b, x.a & 15);
}

// Both shifts on the left are needed: a count is taken modulo 32.
Expr funnelRight(Expr upper, Expr lower, Expr count) { return (lower >> count) | (upper << 1 << ~count); }

void addArithmetic(SemanticsTable& table) {
  addAlu(table, "v_add_co_u32 v_addc_co_u32", addCarrying);
  addAlu(table, "v_sub_co_u32 v_subb_co_u32", [](Alu& x) { return subtractBorrowing(x, x.a, x.b); });
  addAlu(table, "v_subrev_co_u32 v_subbrev_co_u32", [](Alu& x) { return subtractBorrowing(x, x.b, x.a); });
  addAlu(table, "v_add_u32", addUnsigned);
  addAlu(table, "v_sub_u32 v_sub_u16 v_pk_sub_u16", [](Alu& x) { return subtractUnsigned(x, x.a, x.b); });
  addAlu(table, "v_subrev_u32 v_subrev_u16", [](Alu& x) { return subtractUnsigned(x, x.b, x.a); });
  addAlu(table, "v_add_i32", saturating<Op::Add>);
  addAlu(table, "v_sub_i32", saturating<Op::Sub>);
  addAlu(table, "v_add_u16 v_add_i16 v_pk_add_u16 v_pk_add_i16", binary<Op::Add>);
  addAlu(table, "v_sub_i16 v_pk_sub_i16", binary<Op::Sub>);
  addAlu(table, "v_add3_u32", ternary<Op::Add>);
  addAlu(table, "v_xad_u32", [](Alu& x) { return (x.a ^ x.b) + x.c; });
  addAlu(table, "v_lshl_add_u32", [](Alu& x) { return (x.a << x.b) + x.c; });
  addAlu(table, "v_lshl_add_u64", [](Alu& x) { return (x.a << (x.b & 7)) + x.c; });
  addAlu(table, "v_add_lshl_u32", [](Alu& x) { return (x.a + x.b) << x.c; });

  addAlu(table, "v_mul_lo_u32 v_mul_lo_u16 v_pk_mul_lo_u16", binary<Op::Mul>);
  addAlu(table, "v_mul_hi_u32", binary<Op::MulHiU>);
  addAlu(table, "v_mul_hi_i32", binary<Op::MulHiS>);
  addAlu(table, "v_mul_u32_u24 v_mad_u32_u24",
         [](Alu& x) { return multiplyAddUnsigned(x, u24(x.a), u24(x.b)); });
  addAlu(table, "v_mul_i32_i24 v_mad_i32_i24",
         [](Alu& x) { return multiplyAddSigned(x, i24(x.a), i24(x.b)); });
  addAlu(table, "v_mul_hi_u32_u24", [](Alu& x) { return apply(Op::MulHiU, u24(x.a), u24(x.b)); });
  addAlu(table, "v_mul_hi_i32_i24", [](Alu& x) { return apply(Op::MulHiS, i24(x.a), i24(x.b)); });
  addAlu(table, "v_mad_u32_u16", [](Alu& x) { return multiplyAddUnsigned(x, x.a, x.b); });
  addAlu(table, "v_mad_i32_i16", [](Alu& x) { return multiplyAddSigned(x, x.a, x.b); });
  addAlu(table, "v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16 v_pk_mad_u16 v_pk_mad_i16",
         [](Alu& x) { return x.a * x.b + x.c; });
  addAlu(table, "v_mad_u64_u32", wideMultiplyAddUnsigned);
  addAlu(table, "v_mad_i64_i32", wideMultiplyAddSigned);
}

void addExtremes(SemanticsTable& table) {
  addAlu(table, "v_min_i32 v_min_i16 v_pk_min_i16", binary<Op::MinS>);
  addAlu(table, "v_max_i32 v_max_i16 v_pk_max_i16", binary<Op::MaxS>);
  addAlu(table, "v_min_u32 v_min_u16 v_pk_min_u16", binary<Op::MinU>);
  addAlu(table, "v_max_u32 v_max_u16 v_pk_max_u16", binary<Op::MaxU>);
  addAlu(table, "v_min3_i32 v_min3_i16", ternary<Op::MinS>);
  addAlu(table, "v_max3_i32 v_max3_i16", ternary<Op::MaxS>);
  addAlu(table, "v_min3_u32 v_min3_u16", ternary<Op::MinU>);
  addAlu(table, "v_max3_u32 v_max3_u16", ternary<Op::MaxU>);
  addAlu(table, "v_med3_i32 v_med3_i16", median<Op::MinS, Op::MaxS>);
  addAlu(table, "v_med3_u32 v_med3_u16", median<Op::MinU, Op::MaxU>);
}

void addBits(SemanticsTable& table) {
  addAlu(table, "v_not_b32", unary<Op::Not>);
  addAlu(table, "v_and_b32", binary<Op::And>);
  addAlu(table, "v_or_b32", binary<Op::Or>);
  addAlu(table, "v_xor_b32", binary<Op::Xor>);
  addAlu(table, "v_xnor_b32", [](Alu& x) { return ~(x.a ^ x.b); });
  addAlu(table, "v_or3_b32", ternary<Op::Or>);
  addAlu(table, "v_and_or_b32", [](Alu& x) { return (x.a & x.b) | x.c; });
  addAlu(table, "v_lshl_or_b32", [](Alu& x) { return (x.a << x.b) | x.c; });

  addAlu(table, "v_lshlrev_b32 v_lshlrev_b64", reversed<Op::Shl>);
  addAlu(table, "v_lshrrev_b32 v_lshrrev_b64", reversed<Op::LShr>);
  addAlu(table, "v_ashrrev_i32 v_ashrrev_i64", reversed<Op::AShr>);
  addAlu(table, "v_lshlrev_b16 v_pk_lshlrev_b16", shiftHalf<Op::Shl>);
  addAlu(table, "v_lshrrev_b16 v_pk_lshrrev_b16", shiftHalf<Op::LShr>);
  addAlu(table, "v_ashrrev_i16 v_pk_ashrrev_i16", shiftHalf<Op::AShr>);
  addAlu(table, "v_alignbit_b32", [](Alu& x) { return funnelRight(x.a, x.b, x.c); });
  addAlu(table, "v_alignbyte_b32", [](Alu& x) { return funnelRight(x.a, x.b, x.c << 3); });

  addAlu(table, "v_bfe_u32", [](Alu& x) { return (x.a >> x.b) & onesLike(x.a, x.c); });
  addAlu(table, "v_bfe_i32", [](Alu& x) { return signExtendFrom(shiftRightSigned(x.a, x.b), x.c & 31); });
  addAlu(table, "v_bfi_b32", [](Alu& x) { return (x.a & x.b) | (~x.a & x.c); });
  addAlu(table, "v_bfm_b32", [](Alu& x) { return onesLike(x.a, x.a) << x.b; });
  addAlu(table, "v_bfrev_b32", unary<Op::BitReverse>);
  addAlu(table, "v_bcnt_u32_b32", [](Alu& x) { return apply(Op::PopCount, x.a) + x.b; });
  addAlu(table, "v_ffbl_b32", [](Alu& x) { return firstOneFromBottom(x.a); });
  addAlu(table, "v_ffbh_u32", [](Alu& x) { return firstOneFromTop(x.a); });
  addAlu(table, "v_ffbh_i32", [](Alu& x) { return firstUnlikeSign(x.a); });
}

void swapRegisters(Wave& wave, const isa::Instruction& in) {
  const Expr first = wave.read(in.dst);
  wave.write(in.dst, wave.read(in.src[0]));
  wave.write(in.src[0], first);
}

// M0 is added to the number of the source, of the destination, or of both.
template <bool kIndexesSource, bool kIndexesDst>
void moveRelative(Wave& wave, const isa::Instruction& in) {
  const Expr index = wave.get(isa::kM0);
  const Expr value = kIndexesSource ? wave.readIndexed(in.src[0], 0, index) : wave.read(in.src[0]);
  kIndexesDst ? wave.writeIndexed(in.dst, 0, value, index) : wave.write(in.dst, value);
}

bool hasNoExtension(const isa::Instruction& in) {
  return in.form != isa::Form::Dpp && in.form != isa::Form::Sdwa;
}

}  // namespace

void addInteger(SemanticsTable& table) {
  addAlu(table, "v_mov_b32 v_mov_b64 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", move);
  addAlu(table, "v_pk_mov_b32", [](Alu& x) { return x.isHighHalf ? x.source(1, false) : x.a; }, kRawBits);
  addAlu(table, "v_cndmask_b32", [](Alu& x) { return select(x.c, x.b, x.a); }, kRawBits);
  table.add("v_swap_b32", {swapRegisters, [](const isa::Instruction& in) { return in.src[0].isVector(); },
                           Role::IgnoresIndexing});
  table.add("v_movrels_b32", {moveRelative<true, false>, hasNoExtension, Role::IgnoresIndexing});
  table.add("v_movreld_b32", {moveRelative<false, true>, hasNoExtension, Role::IgnoresIndexing});
  table.add("v_movrelsd_b32", {moveRelative<true, true>, hasNoExtension, Role::IgnoresIndexing});
  addArithmetic(table);
  addExtremes(table);
  addBits(table);
}

}  // namespace wavetank::lift
