// Conversions between number types. Those to and from halves are mostly done by the operands' types.

#include "lift/alu.h"
#include "lift/float_math.h"

namespace wavetank::lift {
namespace {

template <uint32_t kByte>
Expr unsignedByteToFloat(Alu& x) {
  return apply(Op::SignedToFloat, bitField(x.a, 8 * kByte, 8));
}

// Halfway cases go up. Adding a half first would round.
Expr toNearestInteger(Alu& x) {
  const Expr floor = apply(Op::FFloor, x.a);
  const Expr goesUp = apply(Op::FLe, x.a.withNumber(0.5), fsub(x.a, floor));
  return apply(Op::ToSigned, floor) + select(goesUp, 1, 0);
}

// Maps [-1, 1] or [0, 1] to the whole range of a 16-bit integer. The product is exact in a double.
template <bool kSigned>
Expr normalize(Expr number) {
  const Expr wide = apply(Op::FloatToDouble, number);
  constexpr int kMost = kSigned ? INT16_MAX : UINT16_MAX;
  const Expr rounded = apply(Op::FRoundEven, fmul(wide, wide.withNumber(kMost)));
  return clampSigned(apply(Op::ToSigned, rounded), kSigned ? -kMost : 0, kMost);
}

Expr toHalfTowardZero(Expr number) {
  const Expr nearest = apply(Op::FloatToHalf, number);
  return select(fless(fabs(number), fabs(apply(Op::HalfToFloat, nearest))), nearest - 1, nearest);
}

Expr packTowardZero(Alu& x) {
  const Expr keepsDenormals = testBit(x.wave.get(kOtherDenormals), 1);
  const auto convert = [keepsDenormals](Expr number) {
    const Expr half = toHalfTowardZero(number);
    return select(keepsDenormals, half, flushHalf(half));
  };
  return packHalves(convert(x.a), convert(x.b));
}

template <Expr (*kConvert)(Expr)>
Expr packBoth(Alu& x) {
  return packHalves(kConvert(x.a), kConvert(x.b));
}

Expr toU16(Expr integer) { return minUnsigned(integer, UINT16_MAX); }
Expr toI16(Expr integer) { return clampSigned(integer, INT16_MIN, INT16_MAX); }

Expr insertAsByte(Alu& x) {
  const Expr byte = minUnsigned(apply(Op::ToUnsigned, apply(Op::FRoundEven, x.a)), 255);
  const Expr offset = x.b << 3;
  return (x.c & ~(x.c.withBits(255) << offset)) | (byte << offset);
}

template <const ByteFormat& kFormat>
Expr fromTinyFloat(Alu& x) {
  return byteToFloat(bitField(x.a, x.isHighHalf ? 8 : 0, 8), kFormat);
}

template <const ByteFormat& kFormat>
Expr toTinyFloats(Alu& x) {
  return floatToByte(x.a, kFormat) | (floatToByte(x.b, kFormat) << 8);
}

// The second source is random. Its top bits are added to the part of the size that is then dropped.
template <const ByteFormat& kFormat>
Expr roundStochastically(Alu& x) {
  const uint32_t dropped = 23 - kFormat.fractionBits;
  const Expr size = fabs(x.a);
  // With the smallest normal number added, a denormal's last place is where that of the others is.
  const Expr smallest = size.withBits((128 - kFormat.bias) << 23);
  const Expr lift = select(fless(size, smallest), smallest, 0);
  const Expr sum = fadd(size, lift);
  const Expr rounded = (sum + (x.b >> (32 - dropped))) & (UINT32_MAX << dropped);
  const Expr result = select(fless(size, size.withBits(0x7f00'0000)), fsub(rounded, lift), size);
  return insertField(x.c, 8 * (x.in.opSel >> 2), 8, floatToByte(result | (x.a & 0x8000'0000), kFormat));
}

}  // namespace

void addConversions(SemanticsTable& table) {
  addAlu(table, "v_cvt_f16_f32 v_cvt_f32_f16", move);
  addAlu(table, "v_cvt_f64_f32", unary<Op::FloatToDouble>);
  addAlu(table, "v_cvt_f32_f64", unary<Op::DoubleToFloat>);
  addAlu(table, "v_cvt_f32_fp8 v_cvt_pk_f32_fp8", fromTinyFloat<kFp8>);
  addAlu(table, "v_cvt_f32_bf8 v_cvt_pk_f32_bf8", fromTinyFloat<kBf8>);
  addAlu(table, "v_cvt_pk_fp8_f32", toTinyFloats<kFp8>);
  addAlu(table, "v_cvt_pk_bf8_f32", toTinyFloats<kBf8>);
  addAlu(table, "v_cvt_sr_fp8_f32", roundStochastically<kFp8>, kReadsDst);
  addAlu(table, "v_cvt_sr_bf8_f32", roundStochastically<kBf8>, kReadsDst);

  addAlu(table, "v_cvt_f32_i32 v_cvt_f16_i16 v_cvt_f16_u16", unary<Op::SignedToFloat>);
  addAlu(table, "v_cvt_f32_u32", unary<Op::UnsignedToFloat>);
  addAlu(table, "v_cvt_f64_i32", unary<Op::SignedToDouble>);
  addAlu(table, "v_cvt_f64_u32", unary<Op::UnsignedToDouble>);
  addAlu(table, "v_cvt_f32_ubyte0", unsignedByteToFloat<0>);
  addAlu(table, "v_cvt_f32_ubyte1", unsignedByteToFloat<1>);
  addAlu(table, "v_cvt_f32_ubyte2", unsignedByteToFloat<2>);
  addAlu(table, "v_cvt_f32_ubyte3", unsignedByteToFloat<3>);
  addAlu(table, "v_cvt_off_f32_i4",
         [](Alu& x) { return fmul(apply(Op::SignedToFloat, signedField(x.a, 0, 4)), twoToThe(-4, x.a)); });

  addAlu(table, "v_cvt_i32_f32 v_cvt_i32_f64", unary<Op::ToSigned>);
  addAlu(table, "v_cvt_u32_f32 v_cvt_u32_f64", unary<Op::ToUnsigned>);
  addAlu(table, "v_cvt_i16_f16", [](Alu& x) { return toI16(apply(Op::ToSigned, x.a)); });
  addAlu(table, "v_cvt_u16_f16", [](Alu& x) { return toU16(apply(Op::ToUnsigned, x.a)); });
  addAlu(table, "v_cvt_flr_i32_f32", [](Alu& x) { return apply(Op::ToSigned, apply(Op::FFloor, x.a)); });
  addAlu(table, "v_cvt_rpi_i32_f32", toNearestInteger);
  addAlu(table, "v_cvt_norm_i16_f16", [](Alu& x) { return normalize<true>(x.a); });
  addAlu(table, "v_cvt_norm_u16_f16", [](Alu& x) { return normalize<false>(x.a); });

  addAlu(table, "v_cvt_pknorm_i16_f32 v_cvt_pknorm_i16_f16", packBoth<normalize<true>>);
  addAlu(table, "v_cvt_pknorm_u16_f32 v_cvt_pknorm_u16_f16", packBoth<normalize<false>>);
  addAlu(table, "v_cvt_pk_i16_i32", packBoth<toI16>);
  addAlu(table, "v_cvt_pk_u16_u32", packBoth<toU16>);
  addAlu(table, "v_cvt_pkrtz_f16_f32", packTowardZero);
  addAlu(table, "v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", insertAsByte);
  addAlu(table, "v_pack_b32_f16", [](Alu& x) { return packHalves(x.a, x.b); }, kRawBits);
}

}  // namespace wavetank::lift
