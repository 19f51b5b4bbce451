// Vector integer instructions.

#include <bit>

#include "instructions/assembly/bits.h"
#include "instructions/assembly/operation.h"

namespace wavetank::test {
namespace {

using Operations = std::vector<Operation>;

i64 s24(u32 bits) { return signExtend(bits, 24); }
u64 u24(u32 bits) { return bits & 0xffffff; }
u64 join(u32 high, u32 low) { return u64{high} << 32 | low; }
u32 byteOf(u64 bits, u32 index) { return bits >> 8 * index & 0xff; }
u32 distance(u32 a, u32 b) { return a > b ? a - b : b - a; }

// The masked form skips the zero bytes of the reference `b`.
u32 byteDistances(u32 a, u32 b, bool masked) {
  u32 sum = 0;
  for (u32 i = 0; i < 4; ++i) sum += masked && byteOf(b, i) == 0 ? 0 : distance(byteOf(a, i), byteOf(b, i));
  return sum;
}

// For each of the four windows of `a` that start at a byte.
u64 slidingDistances(u64 a, u32 b, u64 sums, bool masked) {
  for (int i = 0; i < 4; ++i)
    sums = withField(sums, 16 * i, 16, (sums >> 16 * i) + byteDistances(a >> 8 * i, b, masked));
  return sums;
}

u32 permuteBytes(u32 high, u32 low, u32 selectors) {
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i) {
    const u32 selector = byteOf(selectors, i);
    u32 byte = selector == 12 ? 0 : 0xff;
    if (selector < 8) byte = byteOf(join(high, low), selector);
    if (selector >= 8 && selector < 12) byte = bit(join(high, low), 16 * (selector - 8) + 15) ? 0xff : 0;
    result |= byte << 8 * i;
  }
  return result;
}

u32 averageBytes(u32 a, u32 b, u32 rounding) {
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i) result |= (byteOf(a, i) + byteOf(b, i) + bit(rounding, 8 * i)) / 2 << 8 * i;
  return result;
}

Operations sums() {
  return {
      {"v_add_u32", kShort, [](u32 a, u32 b) { return a + b; }},
      {"v_sub_u32", kShort, [](u32 a, u32 b) { return a - b; }},
      {"v_subrev_u32", kShort, [](u32 a, u32 b) { return b - a; }},
      {"v_add_i32", 0, [](u32 a, u32 b) { return a + b; }},
      {"v_sub_i32", 0, [](u32 a, u32 b) { return a - b; }},
      {"v_add_u32 clamp", kShort, [](u32 a, u32 b) { return saturate<u32>(i64{a} + b); }},
      {"v_sub_u32 clamp", kShort, [](u32 a, u32 b) { return saturate<u32>(i64{a} - b); }},
      {"v_subrev_u32 clamp", kShort, [](u32 a, u32 b) { return saturate<u32>(i64{b} - a); }},
      {"v_add_i32 clamp", 0, [](i32 a, i32 b) { return saturate<i32>(i64{a} + b); }},
      {"v_sub_i32 clamp", 0, [](i32 a, i32 b) { return saturate<i32>(i64{a} - b); }},
      {"v_add_co_u32", kShort, [](u32 a, u32 b) { return withCarry(u64{a} + b); }},
      {"v_sub_co_u32", kShort, [](u32 a, u32 b) { return withCarry(u64{a} - b); }},
      {"v_subrev_co_u32", kShort, [](u32 a, u32 b) { return withCarry(u64{b} - a); }},
      {"v_addc_co_u32", kShort, [](u32 a, u32 b, bool c) { return withCarry(u64{a} + b + c); }},
      {"v_subb_co_u32", kShort, [](u32 a, u32 b, bool c) { return withCarry(u64{a} - b - c); }},
      {"v_subbrev_co_u32", kShort, [](u32 a, u32 b, bool c) { return withCarry(u64{b} - a - c); }},
      {"v_add3_u32", 0, [](u32 a, u32 b, u32 c) { return a + b + c; }},
      {"v_xad_u32", 0, [](u32 a, u32 b, u32 c) { return (a ^ b) + c; }},
      {"v_lshl_add_u32", 0, [](u32 a, u32 b, u32 c) { return (a << b % 32) + c; }},
      {"v_add_lshl_u32", 0, [](u32 a, u32 b, u32 c) { return (a + b) << c % 32; }},
      {"v_lerp_u8", 0, [](u32 a, u32 b, u32 c) { return averageBytes(a, b, c); }},
      {"v_sad_u8", 0, [](u32 a, u32 b, u32 c) { return byteDistances(a, b, false) + c; }},
      {"v_sad_hi_u8", 0, [](u32 a, u32 b, u32 c) { return (byteDistances(a, b, false) << 16) + c; }},
      {"v_msad_u8", 0, [](u32 a, u32 b, u32 c) { return byteDistances(a, b, true) + c; }},
      {"v_sad_u16", 0,
       [](u32 a, u32 b, u32 c) { return distance(a & 0xffff, b & 0xffff) + distance(a >> 16, b >> 16) + c; }},
      {"v_qsad_pk_u16_u8", kNoModifiers,
       [](u64 a, u32 b, u64 c) { return slidingDistances(a, b, c, false); }},
      {"v_mqsad_pk_u16_u8", kNoModifiers,
       [](u64 a, u32 b, u64 c) { return slidingDistances(a, b, c, true); }},
      {"v_sad_u32", 0, [](u32 a, u32 b, u32 c) { return distance(a, b) + c; }},
  };
}

Operations products() {
  return {
      {"v_mul_lo_u32", 0, [](u32 a, u32 b) { return a * b; }},
      {"v_mul_hi_u32", 0, [](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; }},
      {"v_mul_hi_i32", 0, [](i32 a, i32 b) -> u32 { return i64{a} * b >> 32; }},
      {"v_mul_i32_i24", kShort, [](u32 a, u32 b) -> u32 { return s24(a) * s24(b); }},
      {"v_mul_u32_u24", kShort, [](u32 a, u32 b) -> u32 { return u24(a) * u24(b); }},
      {"v_mul_hi_i32_i24", kShort, [](u32 a, u32 b) -> u32 { return s24(a) * s24(b) >> 32; }},
      {"v_mul_hi_u32_u24", kShort, [](u32 a, u32 b) -> u32 { return u24(a) * u24(b) >> 32; }},
      {"v_mad_i32_i24", 0, [](u32 a, u32 b, u32 c) -> u32 { return s24(a) * s24(b) + c; }},
      {"v_mad_u32_u24", 0, [](u32 a, u32 b, u32 c) -> u32 { return u24(a) * u24(b) + c; }},
      {"v_mad_u32_u16", kOpSel, [](u16 a, u16 b, u32 c) { return u32{a} * b + c; }},
      {"v_mad_i32_i16", kOpSel, [](i16 a, i16 b, u32 c) { return a * b + c; }},
      {"v_mad_u64_u32", 0, [](u32 a, u32 b, u64 c) { return std::pair(u64{a} * b + c, u64{a} * b + c < c); }},
      {"v_mad_i64_i32", 0,
       [](i32 a, i32 b, i64 c) {
         const __int128_t exact = __int128_t{a} * b + c;
         return std::pair(static_cast<u64>(exact), exact < 0);  // bit 64 of the sum
       }},
  };
}

Operations bitOperations() {
  return {
      {"v_mov_b32", kShort, [](u32 a) { return a; }},
      {"v_not_b32", kShort, [](u32 a) { return ~a; }},
      {"v_cndmask_b32", kShort, [](u32 a, u32 b, bool c) { return c ? b : a; }},
      {"v_and_b32", kShort, [](u32 a, u32 b) { return a & b; }},
      {"v_or_b32", kShort, [](u32 a, u32 b) { return a | b; }},
      {"v_xor_b32", kShort, [](u32 a, u32 b) { return a ^ b; }},
      {"v_xnor_b32", kShort, [](u32 a, u32 b) { return ~(a ^ b); }},
      {"v_or3_b32", 0, [](u32 a, u32 b, u32 c) { return a | b | c; }},
      {"v_and_or_b32", 0, [](u32 a, u32 b, u32 c) { return (a & b) | c; }},
      {"v_lshl_or_b32", 0, [](u32 a, u32 b, u32 c) { return a << b % 32 | c; }},
      {"v_lshlrev_b32", kShort, [](u32 a, u32 b) { return b << a % 32; }},
      {"v_lshrrev_b32", kShort, [](u32 a, u32 b) { return b >> a % 32; }},
      {"v_ashrrev_i32", kShort, [](u32 a, i32 b) { return b >> a % 32; }},
      {"v_lshlrev_b64", 0, [](u32 a, u64 b) { return b << a % 64; }},
      {"v_lshrrev_b64", 0, [](u32 a, u64 b) { return b >> a % 64; }},
      {"v_ashrrev_i64", 0, [](u32 a, i64 b) { return b >> a % 64; }},
      {"v_bfrev_b32", kShort, [](u32 a) -> u32 { return reverseBits(a, 32); }},
      {"v_ffbl_b32", kShort, [](u32 a) { return firstFromBottom(a, 32); }},
      {"v_ffbh_u32", kShort, [](u32 a) { return firstFromTop(a, 32); }},
      {"v_ffbh_i32", kShort, [](i32 a) { return firstFromTop(a < 0 ? ~a : a, 32); }},
      {"v_bcnt_u32_b32", 0, [](u32 a, u32 b) { return std::popcount(a) + b; }},
      {"v_bfm_b32", 0, [](u32 a, u32 b) { return ((1U << a % 32) - 1) << b % 32; }},
      {"v_bfi_b32", 0, [](u32 a, u32 b, u32 c) { return (a & b) | (~a & c); }},
      {"v_bfe_u32", 0, [](u32 a, u32 b, u32 c) { return a >> b % 32 & ((1U << c % 32) - 1); }},
      {"v_bfe_i32", 0,
       [](i32 a, u32 b, i32 c) -> u32 { return c & 31 ? signExtend(a >> b % 32, c & 31) : 0; }},
      {"v_alignbit_b32", 0, [](u32 a, u32 b, u32 c) -> u32 { return join(a, b) >> c % 32; }},
      {"v_alignbyte_b32", 0, [](u32 a, u32 b, u32 c) -> u32 { return join(a, b) >> 8 * (c % 4); }},
      {"v_perm_b32", 0, [](u32 a, u32 b, u32 c) { return permuteBytes(a, b, c); }},
      {"v_cvt_pk_u16_u32", 0, [](u32 a, u32 b) { return packHalves(saturate<u16>(a), saturate<u16>(b)); }},
      {"v_cvt_pk_i16_i32", 0, [](i32 a, i32 b) { return packHalves(saturate<i16>(a), saturate<i16>(b)); }},
  };
}

// Which results keep the register's other half is in LLVM's GCNSubtarget::zeroesHigh16BitsOfDest.
Operations halfWidth() {
  return {
      {"v_add_u16", kShort, [](u16 a, u16 b) -> u16 { return a + b; }},
      {"v_sub_u16", kShort, [](u16 a, u16 b) -> u16 { return a - b; }},
      {"v_subrev_u16", kShort, [](u16 a, u16 b) -> u16 { return b - a; }},
      {"v_add_u16 clamp", kShort, [](u16 a, u16 b) { return saturate<u16>(a + b); }},
      {"v_sub_u16 clamp", kShort, [](u16 a, u16 b) { return saturate<u16>(a - b); }},
      {"v_add_i16", kOpSel | kUnknownHigh, [](u16 a, u16 b) -> u16 { return a + b; }},
      {"v_sub_i16", kOpSel | kUnknownHigh, [](u16 a, u16 b) -> u16 { return a - b; }},
      {"v_add_i16 clamp", kUnknownHigh, [](i16 a, i16 b) { return saturate<i16>(a + b); }},
      {"v_sub_i16 clamp", kUnknownHigh, [](i16 a, i16 b) { return saturate<i16>(a - b); }},
      {"v_mul_lo_u16", kShort, [](u16 a, u16 b) -> u16 { return u32{a} * b; }},
      {"v_lshlrev_b16", kShort, [](u16 a, u16 b) -> u16 { return b << a % 16; }},
      {"v_lshrrev_b16", kShort, [](u16 a, u16 b) -> u16 { return b >> a % 16; }},
      {"v_ashrrev_i16", kShort, [](u16 a, i16 b) -> u16 { return b >> a % 16; }},
      {"v_mad_legacy_u16", 0, [](u16 a, u16 b, u16 c) -> u16 { return u32{a} * b + c; }},
      {"v_mad_legacy_i16", 0, [](i16 a, i16 b, i16 c) -> u16 { return a * b + c; }},
      {"v_mad_u16", kOpSel | kKeepsHigh, [](u16 a, u16 b, u16 c) -> u16 { return u32{a} * b + c; }},
      {"v_mad_i16", kOpSel | kKeepsHigh, [](i16 a, i16 b, i16 c) -> u16 { return a * b + c; }},
      {"v_mad_u16 clamp", kKeepsHigh, [](u16 a, u16 b, u16 c) { return saturate<u16>(i64{a} * b + c); }},
      {"v_mad_i16 clamp", kKeepsHigh, [](i16 a, i16 b, i16 c) { return saturate<i16>(a * b + c); }},
      {"v_sat_pk_u8_i16", kShort | kUnknownHigh | kNoModifiers,
       [](i32 a) -> u16 { return saturate<u8>(static_cast<i16>(a)) | saturate<u8>(a >> 16) << 8; }},
  };
}

template <class T>
Operations extremes(const std::string& suffix) {
  const u32 traits = sizeof(T) == 2 ? kOpSel | kUnknownHigh : 0;
  return {
      {"v_min_" + suffix, kShort, [](T a, T b) { return std::min(a, b); }},
      {"v_max_" + suffix, kShort, [](T a, T b) { return std::max(a, b); }},
      {"v_min3_" + suffix, traits, [](T a, T b, T c) { return std::min({a, b, c}); }},
      {"v_max3_" + suffix, traits, [](T a, T b, T c) { return std::max({a, b, c}); }},
      {"v_med3_" + suffix, traits,
       [](T a, T b, T c) { return std::clamp(c, std::min(a, b), std::max(a, b)); }},
  };
}

// Random selectors are nearly all above 12, and the compiler's are constants.
void addBytePermutations(Rows& rows) {
  for (const u32 selectors : {0x00010203, 0x07060504, 0x0c0d0400, 0x08090a0b, 0x0501ff0c}) {
    rows.push_back({"s_mov_b32 s48, " + hex(selectors) + "; v_perm_b32 v0, v4, v8, s48",
                    [=](const Wave& in, Outcome out) {
                      forActiveLanes(in, [&](int i) {
                        out.wave.v[0][i] = permuteBytes(in.v[4][i], in.v[8][i], selectors);
                      });
                    }});
  }
  Rows varying;
  addPlainForm(varying, {"v_perm_b32", 0, [](u32 a, u32 b, u32 c) { return permuteBytes(a, b, c); }});
  varying[0].prepare = [](Case c) {
    for (u32& selectors : c.wave.v[12]) selectors &= 0x0f0f0f0f;
  };
  rows.push_back(varying[0]);
}

}  // namespace

void addIntegerRows(Rows& rows) {
  for (const Operations& family : {sums(), products(), bitOperations(), halfWidth(), extremes<i32>("i32"),
                                   extremes<u32>("u32"), extremes<i16>("i16"), extremes<u16>("u16")}) {
    for (const Operation& operation : family) addForms(rows, operation);
  }
  addBytePermutations(rows);
  addEverySdwaForm(rows, {"v_sub_u32", kShort, [](u32 a, u32 b) { return a - b; }});
}

}  // namespace wavetank::test
