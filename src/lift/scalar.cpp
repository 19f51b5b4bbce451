// The scalar unit's arithmetic and logic.

#include <string>

#include "lift/alu.h"
#include "lift/bits.h"

namespace wavetank::lift {
namespace {

Expr scc(Alu& x) { return x.wave.get(kSccVariable); }

Expr addSigned(Alu& x, Expr a, Expr b) {
  const Expr sum = a + b;
  x.flag = isNegative((sum ^ a) & (sum ^ b));
  return sum;
}

Expr subtractSigned(Alu& x) {
  const Expr difference = x.a - x.b;
  x.flag = isNegative((x.a ^ x.b) & (x.a ^ difference));
  return difference;
}

template <uint32_t kShift>
Expr shiftAndAdd(Alu& x) {
  x.flag = isSet(high((zeroExtend(x.a) << kShift) + zeroExtend(x.b)));
  return (x.a << kShift) + x.b;
}

// SCC says whether the first source won.
template <Op kOp>
Expr extreme(Alu& x) {
  const Expr result = apply(kOp, x.a, x.b);
  x.flag = ~equal(result, x.b);
  return result;
}

Expr absolute(Expr a) { return maxSigned(a, -a); }

Expr fieldWidth(Alu& x) { return minUnsigned(bitField(x.b, 16, 7), x.a.width()); }

Expr extractUnsigned(Alu& x) {
  const Expr width = fieldWidth(x);
  return (x.a >> x.b) & select(equal(width, x.a.width()), -1, onesLike(x.a, width));
}

Expr extractSigned(Alu& x) { return signExtendFrom(shiftRightSigned(x.a, x.b), fieldWidth(x)); }

// The lowest bit of each group of four says whether any of them is set.
Expr anyInQuad(Expr a) {
  const Expr pairs = a | (a >> 1);
  return (pairs | (pairs >> 2)) & 0x1111'1111'1111'1111;
}

Expr quadMask(Alu& x) {
  const Expr quads = anyInQuad(x.a);
  Expr mask = quads.withBits(0);
  for (uint32_t quad = 0; quad < quads.width() / 4; ++quad)
    mask = mask | ((quads >> (3 * quad)) & (1U << quad));
  return mask;
}

Expr replicateBits(Alu& x) {
  Expr spread = zeroExtend(x.a);
  for (uint32_t distance = 16; distance != 0; distance /= 2) {
    spread = (spread | (spread << distance)) & (UINT64_MAX / ((uint64_t{1} << distance) + 1));
  }
  return spread * 3;
}

Expr andNot(Expr a, Expr b) { return a & ~b; }
Expr orNot(Expr a, Expr b) { return a | ~b; }
Expr notAnd(Expr a, Expr b) { return ~a & b; }
Expr notOr(Expr a, Expr b) { return ~a | b; }
template <Op kOp>
Expr plain(Expr a, Expr b) {
  return apply(kOp, a, b);
}
template <Op kOp>
Expr inverted(Expr a, Expr b) {
  return ~apply(kOp, a, b);
}

using Logic = Expr (*)(Expr, Expr);

template <Logic kLogic>
Expr writeExec(Alu& x) {
  const Expr bits = kLogic(x.a, x.wave.execBits());
  x.wave.setExec(apply(Op::LaneMask, bits));
  x.flag = isSet(bits);
  return bits;
}

template <Logic kLogic>
Expr saveExec(Alu& x) {
  const Expr old = x.wave.execBits();
  writeExec<kLogic>(x);
  return old;
}

template <Logic kLogic>
void addLogic(SemanticsTable& table, const std::string& name) {
  addAlu(table, name + "_b32 " + name + "_b64", [](Alu& x) { return kLogic(x.a, x.b); }, kSetsScc);
  addAlu(table, name + "_saveexec_b64", saveExec<kLogic>);
}

void moveFromIndexed(Wave& wave, const isa::Instruction& in) {
  const Expr index = wave.get(isa::kM0);
  const Expr first = wave.readIndexed(in.src[0], 0, index);
  wave.write(in.dst,
             registerCount(in.dst.type) == 1 ? first : pack(first, wave.readIndexed(in.src[0], 1, index)));
}

void moveToIndexed(Wave& wave, const isa::Instruction& in) {
  const Expr index = wave.get(isa::kM0);
  const Expr value = wave.read(in.src[0]);
  wave.writeIndexed(in.dst, 0, low(value), index);
  if (value.isWide()) wave.writeIndexed(in.dst, 1, high(value), index);
}

void addArithmetic(SemanticsTable& table) {
  addAlu(table, "s_add_u32", [](Alu& x) { return addWithCarry(x.a, x.b, x.wave.boolean(false), x.flag); });
  addAlu(table, "s_addc_u32", [](Alu& x) { return addWithCarry(x.a, x.b, scc(x), x.flag); });
  addAlu(table, "s_sub_u32",
         [](Alu& x) { return subtractWithBorrow(x.a, x.b, x.wave.boolean(false), x.flag); });
  addAlu(table, "s_subb_u32", [](Alu& x) { return subtractWithBorrow(x.a, x.b, scc(x), x.flag); });
  addAlu(table, "s_add_i32", [](Alu& x) { return addSigned(x, x.a, x.b); });
  addAlu(table, "s_addk_i32", [](Alu& x) { return addSigned(x, x.c, x.a); }, kReadsDst);
  addAlu(table, "s_sub_i32", subtractSigned);
  addAlu(table, "s_lshl1_add_u32", shiftAndAdd<1>);
  addAlu(table, "s_lshl2_add_u32", shiftAndAdd<2>);
  addAlu(table, "s_lshl3_add_u32", shiftAndAdd<3>);
  addAlu(table, "s_lshl4_add_u32", shiftAndAdd<4>);
  addAlu(table, "s_mul_i32", binary<Op::Mul>);
  addAlu(table, "s_mulk_i32", [](Alu& x) { return x.c * x.a; }, kReadsDst);
  addAlu(table, "s_mul_hi_u32", binary<Op::MulHiU>);
  addAlu(table, "s_mul_hi_i32", binary<Op::MulHiS>);
  addAlu(table, "s_min_i32", extreme<Op::MinS>);
  addAlu(table, "s_min_u32", extreme<Op::MinU>);
  addAlu(table, "s_max_i32", extreme<Op::MaxS>);
  addAlu(table, "s_max_u32", extreme<Op::MaxU>);
  addAlu(table, "s_abs_i32", [](Alu& x) { return absolute(x.a); }, kSetsScc);
  addAlu(table, "s_absdiff_i32", [](Alu& x) { return absolute(x.a - x.b); }, kSetsScc);
}

void addLogicAndMasks(SemanticsTable& table) {
  addLogic<plain<Op::And>>(table, "s_and");
  addLogic<plain<Op::Or>>(table, "s_or");
  addLogic<plain<Op::Xor>>(table, "s_xor");
  addLogic<inverted<Op::And>>(table, "s_nand");
  addLogic<inverted<Op::Or>>(table, "s_nor");
  addLogic<inverted<Op::Xor>>(table, "s_xnor");
  addLogic<andNot>(table, "s_andn2");
  addLogic<orNot>(table, "s_orn2");
  addAlu(table, "s_andn1_saveexec_b64", saveExec<notAnd>);
  addAlu(table, "s_orn1_saveexec_b64", saveExec<notOr>);
  addAlu(table, "s_andn1_wrexec_b64", writeExec<notAnd>);
  addAlu(table, "s_andn2_wrexec_b64", writeExec<andNot>);
  addAlu(table, "s_not_b32 s_not_b64", unary<Op::Not>, kSetsScc);
  addAlu(table, "s_wqm_b32 s_wqm_b64", [](Alu& x) { return anyInQuad(x.a) * 15; }, kSetsScc);
  addAlu(table, "s_quadmask_b32 s_quadmask_b64", quadMask, kSetsScc);
}

void addBitFields(SemanticsTable& table) {
  addAlu(table, "s_lshl_b32 s_lshl_b64", binary<Op::Shl>, kSetsScc);
  addAlu(table, "s_lshr_b32 s_lshr_b64", binary<Op::LShr>, kSetsScc);
  addAlu(table, "s_ashr_i32 s_ashr_i64", binary<Op::AShr>, kSetsScc);
  addAlu(table, "s_bfe_u32 s_bfe_u64", extractUnsigned, kSetsScc);
  addAlu(table, "s_bfe_i32 s_bfe_i64", extractSigned, kSetsScc);
  addAlu(table, "s_bfm_b32", [](Alu& x) { return onesLike(x.a, x.a) << x.b; });
  addAlu(table, "s_bfm_b64", [](Alu& x) { return onesLike(x.wave.b64(0), x.a) << x.b; });
  addAlu(table, "s_brev_b32 s_brev_b64", unary<Op::BitReverse>);
  addAlu(
      table, "s_bcnt0_i32_b32 s_bcnt0_i32_b64", [](Alu& x) { return low(apply(Op::PopCount, ~x.a)); },
      kSetsScc);
  addAlu(
      table, "s_bcnt1_i32_b32 s_bcnt1_i32_b64", [](Alu& x) { return low(apply(Op::PopCount, x.a)); },
      kSetsScc);
  addAlu(table, "s_ff0_i32_b32 s_ff0_i32_b64", [](Alu& x) { return firstOneFromBottom(~x.a); });
  addAlu(table, "s_ff1_i32_b32 s_ff1_i32_b64", [](Alu& x) { return firstOneFromBottom(x.a); });
  addAlu(table, "s_flbit_i32_b32 s_flbit_i32_b64", [](Alu& x) { return firstOneFromTop(x.a); });
  addAlu(table, "s_flbit_i32 s_flbit_i32_i64", [](Alu& x) { return firstUnlikeSign(x.a); });
  addAlu(table, "s_sext_i32_i8", [](Alu& x) { return signedField(x.a, 0, 8); });
  addAlu(table, "s_sext_i32_i16", [](Alu& x) { return signedField(x.a, 0, 16); });
  addAlu(
      table, "s_bitset0_b32 s_bitset0_b64", [](Alu& x) { return x.c & ~(x.c.withBits(1) << x.a); },
      kReadsDst);
  addAlu(
      table, "s_bitset1_b32 s_bitset1_b64", [](Alu& x) { return x.c | (x.c.withBits(1) << x.a); }, kReadsDst);
  addAlu(table, "s_bitreplicate_b64_b32", replicateBits);
  addAlu(table, "s_pack_ll_b32_b16", [](Alu& x) { return packHalves(x.a, x.b); });
  addAlu(table, "s_pack_lh_b32_b16", [](Alu& x) { return packHalves(x.a, x.b >> 16); });
  addAlu(table, "s_pack_hh_b32_b16", [](Alu& x) { return packHalves(x.a >> 16, x.b >> 16); });
}

}  // namespace

void addScalar(SemanticsTable& table) {
  addAlu(table, "s_mov_b32 s_mov_b64 s_movk_i32", move);
  addAlu(
      table, "s_cmov_b32 s_cmov_b64 s_cmovk_i32", [](Alu& x) { return select(scc(x), x.a, x.c); }, kReadsDst);
  addAlu(table, "s_cselect_b32 s_cselect_b64", [](Alu& x) { return select(scc(x), x.a, x.b); });
  table.add("s_movrels_b32 s_movrels_b64", moveFromIndexed);
  table.add("s_movreld_b32 s_movreld_b64", moveToIndexed);
  addArithmetic(table);
  addLogicAndMasks(table);
  addBitFields(table);
}

}  // namespace wavetank::lift
