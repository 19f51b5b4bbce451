// Floating-point arithmetic. A half is computed as a float, which is wide enough that rounding a sum,
// product or root twice changes nothing.

#include "lift/alu.h"
#include "lift/float_math.h"

namespace wavetank::lift {
namespace {

constexpr uint32_t kFlushes = kFlushesInputs | kFlushesResult;

bool isHalf(Alu& x) { return x.in.dst.type == isa::OperandType::F16; }
Expr fused(Alu& x) { return fma(x.a, x.b, x.c); }

// Here zero times anything is zero.
Expr legacyProduct(Alu& x) { return select(isZero(x.a) | isZero(x.b), 0, fmul(x.a, x.b)); }

Expr unfusedHalf(Alu& x) {
  return fadd(apply(Op::HalfToFloat, flushHalf(apply(Op::FloatToHalf, fmul(x.a, x.b)))), x.c);
}

// Only the floats are flushed: a denormal half arrives as a normal float.
Expr unfusedMix(Alu& x) {
  const Expr product = flushDenormal(fmul(flushDenormal(x.a), flushDenormal(x.b)));
  return flushDenormal(fadd(product, flushDenormal(x.c)));
}

Expr median(Alu& x) {
  const Expr middle = fmax(fmin(x.a, x.b), fmin(fmax(x.a, x.b), x.c));
  return select(apply(Op::FUnordered, x.a, x.b) | isNan(x.c), ternary<Op::FMin>(x), middle);
}

// Never reaches 1, even for a tiny negative number.
Expr fraction(Alu& x) {
  const Expr limit = isHalf(x) ? x.a.withNumber(1 - 0x1p-11) : x.a.withNumber(1) - 1;
  const Expr rest = fsub(x.a, apply(Op::FFloor, x.a));
  return select(fless(limit, rest), limit, rest);
}

Expr dotProduct(Alu& x) { return fma(x.source(0, true), x.source(1, true), fma(x.a, x.b, x.c)); }

// Of the direction (a, b, c), for the axis that is longest; ties go to the later one.
Expr onCubeFace(Alu& x, Expr forX, Expr forY, Expr forZ) {
  const auto reaches = [](Expr axis, Expr other) { return apply(Op::FLe, fabs(other), fabs(axis)); };
  return select(reaches(x.c, x.a) & reaches(x.c, x.b), forZ, select(reaches(x.b, x.a), forY, forX));
}

Expr pointsBack(Expr axis) { return fless(axis, axis.withNumber(0)); }
Expr mirrored(Expr value, Expr axis) { return select(pointsBack(axis), fneg(value), value); }

Expr cubeFaceId(Alu& x) {
  const auto face = [](Expr axis, double id) {
    return select(pointsBack(axis), axis.withNumber(id + 1), axis.withNumber(id));
  };
  return onCubeFace(x, face(x.a, 0), face(x.b, 2), face(x.c, 4));
}

void addBasics(SemanticsTable& table) {
  addAlu(table, "v_add_f16 v_add_f32 v_add_f64 v_pk_add_f16 v_pk_add_f32", binary<Op::FAdd>);
  addAlu(table, "v_sub_f16 v_sub_f32", binary<Op::FSub>);
  addAlu(table, "v_subrev_f16 v_subrev_f32", reversed<Op::FSub>);
  addAlu(table, "v_mul_f16 v_mul_f32 v_mul_f64 v_pk_mul_f16 v_pk_mul_f32", binary<Op::FMul>);
  addAlu(table, "v_mul_legacy_f32", legacyProduct);

  addAlu(table,
         "v_fma_f32 v_fmaak_f32 v_fmamk_f32 v_fma_f64 v_fmac_f32 v_fmac_f64 v_pk_fma_f32 v_fma_mix_f32",
         fused);
  addAlu(table, "v_fma_mixlo_f16", fused, kKeepsOtherHalf);
  addAlu(table, "v_fma_mixhi_f16", fused, kWritesHighHalf);
  addAlu(table, "v_fma_f16 v_fma_legacy_f16 v_pk_fma_f16 v_pk_fmac_f16",
         [](Alu& x) { return halfFma(x.a, x.b, x.c); });
  addAlu(
      table, "v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32",
      [](Alu& x) { return fadd(flushDenormal(fmul(x.a, x.b)), x.c); }, kFlushes);
  addAlu(
      table, "v_mad_legacy_f32", [](Alu& x) { return fadd(flushDenormal(legacyProduct(x)), x.c); }, kFlushes);
  addAlu(table, "v_mad_f16 v_mac_f16 v_madak_f16 v_madmk_f16", unfusedHalf, kFlushes | kKeepsOtherHalf);
  addAlu(table, "v_mad_legacy_f16", unfusedHalf, kFlushes);
  addAlu(table, "v_mad_mix_f32", unfusedMix);
  addAlu(table, "v_mad_mixlo_f16", unfusedMix, kKeepsOtherHalf);
  addAlu(table, "v_mad_mixhi_f16", unfusedMix, kWritesHighHalf);
  addAlu(table, "v_dot2_f32_f16 v_dot2c_f32_f16", dotProduct);

  addAlu(table, "v_min_f16 v_min_f32 v_min_f64 v_pk_min_f16", binary<Op::FMin>);
  addAlu(table, "v_max_f16 v_max_f32 v_max_f64 v_pk_max_f16", binary<Op::FMax>);
  addAlu(table, "v_min3_f16 v_min3_f32", ternary<Op::FMin>);
  addAlu(table, "v_max3_f16 v_max3_f32", ternary<Op::FMax>);
  addAlu(table, "v_med3_f16 v_med3_f32", median);

  addAlu(table, "v_floor_f16 v_floor_f32 v_floor_f64", unary<Op::FFloor>);
  addAlu(table, "v_ceil_f16 v_ceil_f32 v_ceil_f64", unary<Op::FCeil>);
  addAlu(table, "v_trunc_f16 v_trunc_f32 v_trunc_f64", unary<Op::FTrunc>);
  addAlu(table, "v_rndne_f16 v_rndne_f32 v_rndne_f64", unary<Op::FRoundEven>);
  addAlu(table, "v_fract_f16 v_fract_f32 v_fract_f64", fraction);
}

// The single-precision forms have no denormals in any mode.
void addFunctions(SemanticsTable& table) {
  addAlu(table, "v_rcp_f32 v_rcp_iflag_f32", unary<Op::FRcp>, kFlushes);
  addAlu(table, "v_rcp_f16 v_rcp_f64", unary<Op::FRcp>);
  addAlu(table, "v_rsq_f32", unary<Op::FRsq>, kFlushesInputs);
  addAlu(table, "v_rsq_f16 v_rsq_f64", unary<Op::FRsq>);
  addAlu(table, "v_sqrt_f32", unary<Op::FSqrt>, kFlushesInputs);
  addAlu(table, "v_sqrt_f16 v_sqrt_f64", unary<Op::FSqrt>);
  addAlu(table, "v_exp_f16 v_exp_f32 v_exp_legacy_f32", [](Alu& x) { return exp2(x.a); });
  addAlu(table, "v_log_f16 v_log_f32 v_log_legacy_f32", [](Alu& x) { return log2(x.a); });
  addAlu(table, "v_sin_f16 v_sin_f32", [](Alu& x) { return sinOfTurns(x.a); });
  addAlu(table, "v_cos_f16 v_cos_f32", [](Alu& x) { return cosOfTurns(x.a); });

  addAlu(table, "v_ldexp_f16 v_ldexp_f32 v_ldexp_f64", [](Alu& x) { return ldexp(x.a, x.b); });
  addAlu(table, "v_frexp_mant_f16 v_frexp_mant_f32 v_frexp_mant_f64",
         [](Alu& x) { return frexpMantissa(x.a); });
  addAlu(table, "v_frexp_exp_i16_f16 v_frexp_exp_i32_f32 v_frexp_exp_i32_f64",
         [](Alu& x) { return frexpExponent(x.a); });
  addAlu(table, "v_trig_preop_f64", [](Alu& x) { return twoOverPiSegment(x.a, x.b); });
}

void addCubeMaps(SemanticsTable& table) {
  addAlu(table, "v_cubeid_f32", cubeFaceId);
  addAlu(table, "v_cubesc_f32",
         [](Alu& x) { return onCubeFace(x, mirrored(fneg(x.c), x.a), x.a, mirrored(x.a, x.c)); });
  addAlu(table, "v_cubetc_f32",
         [](Alu& x) { return onCubeFace(x, fneg(x.b), mirrored(x.c, x.b), fneg(x.b)); });
  addAlu(table, "v_cubema_f32", [](Alu& x) { return fmul(onCubeFace(x, x.a, x.b, x.c), x.a.withNumber(2)); });
}

}  // namespace

void addFloating(SemanticsTable& table) {
  addBasics(table);
  addFunctions(table);
  addCubeMaps(table);
}

}  // namespace wavetank::lift
