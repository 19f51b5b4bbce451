// Integers of 4, 8 and 16 bits side by side in a register: dot products, differences and byte shuffles.

#include "lift/alu.h"
#include "lift/bits.h"

namespace wavetank::lift {
namespace {

Expr byteOf(Expr a, uint32_t which) { return bitField(a, 8 * which, 8); }

template <uint32_t kBits, bool kSigned>
Expr dotProduct(Alu& x) {
  const auto widen = [&x](Expr a) { return !x.in.clamp ? a : kSigned ? signExtend(a) : zeroExtend(a); };
  const auto element = [&](uint32_t source, uint32_t i) {
    if (kBits == 16) return widen(x.source(source, i == 1));
    return widen((kSigned ? signedField : bitField)(source == 0 ? x.a : x.b, kBits * i, kBits));
  };
  Expr sum = widen(x.c);
  for (uint32_t i = 0; i < 32 / kBits; ++i) sum = sum + element(0, i) * element(1, i);
  return !x.in.clamp ? sum : kSigned ? saturateSigned(sum) : saturateUnsigned(sum);
}

Expr distance(Expr a, Expr b) { return maxUnsigned(a, b) - minUnsigned(a, b); }

// With `masked`, the places where the reference is 0 do not count.
Expr sumOfDistances(Expr a, Expr reference, uint32_t bits, bool masked) {
  Expr sum = a.withBits(0);
  for (uint32_t offset = 0; offset < 32; offset += bits) {
    const Expr expected = bitField(reference, offset, bits);
    const Expr term = distance(bitField(a, offset, bits), expected);
    sum = sum + (masked ? select(isSet(expected), term, 0) : term);
  }
  return sum;
}

Expr accumulate(Expr total, Expr term, bool clamps) {
  return total + (clamps ? minUnsigned(term, ~total) : term);
}

template <uint32_t kBits, bool kMasked = false, uint32_t kShift = 0>
Expr sad(Alu& x) {
  return accumulate(x.c, sumOfDistances(x.a, x.b, kBits, kMasked) << kShift, x.in.clamp);
}

// Four sums, each of the first source moved on by a byte.
template <bool kMasked>
Expr packedQuadSad(Alu& x) {
  Expr result = x.a.withBits(0);
  for (uint32_t i = 0; i < 4; ++i) {
    const Expr sum = sumOfDistances(low(x.a >> (8 * i)), x.b, 8, kMasked) + (low(x.c >> (16 * i)) & 0xffff);
    result = result | (zeroExtend(x.in.clamp ? minUnsigned(sum, 0xffff) : sum & 0xffff) << (16 * i));
  }
  return result;
}

void wideQuadSad(Wave& wave, const isa::Instruction& in) {
  const Expr bytes = wave.read(in.src[0]);
  const Expr reference = wave.read(in.src[1]);
  std::array<Expr, 4> sums;
  for (uint32_t i = 0; i < 4; ++i) {
    const Expr term = sumOfDistances(low(bytes >> (8 * i)), reference, 8, true);
    sums[i] = accumulate(wave.readWord(in.src[2], i), term, in.clamp);
  }
  for (uint32_t i = 0; i < 4; ++i) wave.writeWord(in.dst, i, sums[i], wave.exec());
}

Expr averageBytes(Alu& x) {
  Expr result = x.a.withBits(0);
  for (uint32_t i = 0; i < 4; ++i) {
    result = result | ((byteOf(x.a, i) + byteOf(x.b, i) + bitField(x.c, 8 * i, 1)) >> 1 << (8 * i));
  }
  return result;
}

// Selectors 0 to 7 pick a byte, 8 to 11 the sign of a half, 12 gives zeros and the others ones.
Expr permuteBytes(Alu& x) {
  Expr result = x.a.withBits(0);
  for (uint32_t i = 0; i < 4; ++i) {
    const Expr selector = byteOf(x.c, i);
    const Expr byte = select(testBit(selector, 2), x.a, x.b) >> (selector << 3);
    const Expr sign = -((select(testBit(selector, 1), x.a, x.b) >> ((selector << 4) | 15)) & 1);
    const Expr fill = select(lessUnsigned(selector, 12), sign, select(equal(selector, 12), 0, 0xff));
    result = result | ((select(lessUnsigned(selector, 8), byte, fill) & 0xff) << (8 * i));
  }
  return result;
}

Expr saturateToBytes(Alu& x) {
  return clampSigned(signedField(x.a, 0, 16), 0, 255) | (clampSigned(signedField(x.a, 16, 16), 0, 255) << 8);
}

}  // namespace

void addSmallInteger(SemanticsTable& table) {
  addAlu(table, "v_dot2_i32_i16 v_dot2c_i32_i16", dotProduct<16, true>);
  addAlu(table, "v_dot2_u32_u16", dotProduct<16, false>);
  addAlu(table, "v_dot4_i32_i8 v_dot4c_i32_i8", dotProduct<8, true>);
  addAlu(table, "v_dot4_u32_u8", dotProduct<8, false>);
  addAlu(table, "v_dot8_i32_i4 v_dot8c_i32_i4", dotProduct<4, true>);
  addAlu(table, "v_dot8_u32_u4", dotProduct<4, false>);

  addAlu(table, "v_sad_u8", sad<8>);
  addAlu(table, "v_sad_hi_u8", sad<8, false, 16>);
  addAlu(table, "v_sad_u16", sad<16>);
  addAlu(table, "v_sad_u32", sad<32>);
  addAlu(table, "v_msad_u8", sad<8, true>);
  addAlu(table, "v_qsad_pk_u16_u8", packedQuadSad<false>);
  addAlu(table, "v_mqsad_pk_u16_u8", packedQuadSad<true>);
  table.add("v_mqsad_u32_u8", {wideQuadSad, nullptr, Role::IgnoresIndexing});

  addAlu(table, "v_lerp_u8", averageBytes);
  addAlu(table, "v_perm_b32", permuteBytes);
  addAlu(table, "v_sat_pk_u8_i16", saturateToBytes);
}

}  // namespace wavetank::lift
