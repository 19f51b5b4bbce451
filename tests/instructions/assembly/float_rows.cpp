// Vector floating-point instructions and conversions.

#include <cstring>
#include <numbers>

#include "common/surroundings.h"
#include "instructions/assembly/bits.h"
#include "instructions/assembly/floats.h"
#include "instructions/assembly/operation.h"

namespace wavetank::test {
namespace {

using Operations = std::vector<Operation>;
using std::optional;

template <class T>
const std::string kSuffix = "_f" + std::to_string(8 * sizeof(T));
template <class T>
constexpr u32 kMode = std::is_same_v<T, f32> ? u32{kFlushes} : 0;

template <class Integer>
Integer truncate(long double value) {
  return std::isnan(value) ? 0 : saturate<Integer>(static_cast<i64>(std::clamp(value, -0x1p40L, 0x1p40L)));
}

template <class Integer>
u16 normalize(long double value) {
  constexpr long double kLeast = std::is_signed_v<Integer> ? -1 : 0;
  return truncate<Integer>(
      std::nearbyint(std::clamp(value, kLeast, 1.0L) * std::numeric_limits<Integer>::max()));
}

u16 halfTowardZero(f32 value) {
  const f16 nearest = static_cast<f16>(value);
  return toBits(nearest) - (std::fabs(wide(nearest)) > std::fabs(value));
}

// Never 1, as LLVM's constant folder has it.
template <class T>
T fraction(T a) {
  const T difference = static_cast<T>(wide(a) - std::floor(wide(a)));
  return difference == 1 ? fromBits<T>(toBits(difference) - 1) : difference;
}

template <class T>
i32 exponentOf(T a) {
  int exponent = 0;
  if (std::isfinite(wide(a))) std::frexp(wide(a), &exponent);
  return exponent;
}

template <class T>
T median(T a, T b, T c) {
  if (isNan(a) || isNan(b) || isNan(c)) return minimum(minimum(a, b), c);
  return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

// Gives `quotient` the sign of the true one, and replaces it in the special cases.
template <class T>
optional<T> fixUpDivision(T quotient, T denominator, T numerator) {
  const auto special = [](T value) { return value == 0 || !std::isfinite(wide(value)); };
  const T exact = static_cast<T>(wide(numerator) / wide(denominator));
  if (special(numerator) || special(denominator)) return exact;
  if (special(exact) || isDenormal(exact) || !std::isfinite(wide(quotient))) return {};
  return static_cast<T>(std::copysign(wide(quotient), wide(exact)));
}

template <class T>
Operations everyPrecision() {
  const auto name = [](const char* stem) { return stem + kSuffix<T>; };
  const u32 binary = (sizeof(T) < 8 ? u32{kShort} : 0) | kMode<T>;
  const u32 unary = kShort | kMode<T>;
  const u32 ternary = sizeof(T) == 2 ? kOpSel | kKeepsHigh : kMode<T>;
  using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
  return {
      {name("v_add"), binary, [](T a, T b) -> T { return wide(a) + wide(b); }},
      {name("v_mul"), binary, [](T a, T b) -> T { return wide(a) * wide(b); }},
      {name("v_min"), binary, [](T a, T b) { return minimum(a, b); }},
      {name("v_max"), binary, [](T a, T b) { return maximum(a, b); }},
      {name("v_fma"), ternary, [](T a, T b, T c) { return fused(a, b, c); }},
      {name("v_div_fixup"), ternary & ~kFlushes, [](T a, T b, T c) { return fixUpDivision(a, b, c); }},
      {name("v_floor"), unary, [](T a) -> T { return std::floor(wide(a)); }},
      {name("v_ceil"), unary, [](T a) -> T { return std::ceil(wide(a)); }},
      {name("v_trunc"), unary, [](T a) -> T { return std::trunc(wide(a)); }},
      {name("v_rndne"), unary, [](T a) -> T { return std::nearbyint(wide(a)); }},
      {name("v_fract"), unary, [](T a) { return fraction(a); }},
      {name("v_frexp_mant"), kShort, [](T a) -> T { return std::ldexp(wide(a), -exponentOf(a)); }},
      {name(sizeof(T) == 2 ? "v_frexp_exp_i16" : "v_frexp_exp_i32"), kShort,
       [](T a) -> Exponent { return exponentOf(a); }},
      {name("v_ldexp"), sizeof(T) == 2 ? kShort : kMode<T>,
       [](T a, Exponent b) -> T { return std::ldexp(wide(a), b); }},
  };
}

template <class T>
Operations singleAndHalf() {
  const auto name = [](const char* stem) { return stem + kSuffix<T>; };
  const u32 ternary = sizeof(T) == 2 ? kOpSel | kUnknownHigh : 0;
  const u32 high = sizeof(T) == 2 ? u32{kKeepsHigh} : 0;
  return {
      {name("v_sub"), kShort | kMode<T>, [](T a, T b) -> T { return wide(a) - wide(b); }},
      {name("v_subrev"), kShort | kMode<T>, [](T a, T b) -> T { return wide(b) - wide(a); }},
      {name("v_min3"), ternary, [](T a, T b, T c) { return minimum(minimum(a, b), c); }},
      {name("v_max3"), ternary, [](T a, T b, T c) { return maximum(maximum(a, b), c); }},
      {name("v_med3"), ternary, [](T a, T b, T c) { return median(a, b, c); }, {.eitherZero = true}},
      {name("v_mad"), high | (ternary & kOpSel), [](T a, T b, T c) { return unfused(a, b, c); }},
      {name("v_mac"), high | kShort | kAccumulates, [](T a, T b, T c) { return unfused(a, b, c); }},
  };
}

// The single-precision forms do not support denormals, so they are left out.
template <class T>
Operation approximation(const std::string& stem, long double (*exact)(long double), Tolerance tolerance) {
  return {stem + kSuffix<T>, kShort,
          [=](T a) -> optional<T> {
            const T result = static_cast<T>(exact(a));
            if (sizeof(T) == 4 && (isDenormal(a) || isDenormal(result))) return {};
            return result;
          },
          tolerance};
}

// The operand counts whole turns, and LLVM keeps it within 256 of them.
template <class T>
Operation wave(const std::string& stem, long double (*exact)(long double)) {
  return {stem + kSuffix<T>,
          kShort,
          [=](T a) -> optional<T> {
            if (std::isfinite(wide(a)) && std::fabs(wide(a)) > 256) return {};
            return static_cast<T>(exact(2 * std::numbers::pi_v<long double> * a));
          },
          {1, sizeof(T) == 2 ? 0x1p-11 : 0x1p-21}};
}

template <class T>
Operations approximations() {
  // The double-precision forms are only seeds for Newton's method, with the accuracy of a float.
  const Tolerance tolerance{sizeof(T) == 8 ? u64{1} << 29 : 1};
  // A card's own instruction for it is only as good as the IR promises.
  const Tolerance rootTolerance = sizeof(T) == 4 && runsOnCard() ? Tolerance{2} : tolerance;
  Operations operations = {
      approximation<T>(
          "v_rcp", [](long double a) { return 1 / a; }, tolerance),
      approximation<T>(
          "v_rsq", [](long double a) { return 1 / std::sqrt(a); }, rootTolerance),
      approximation<T>("v_sqrt", sqrtl, tolerance),
  };
  if (sizeof(T) == 4)
    operations.push_back(approximation<T>("v_rcp_iflag", [](long double a) { return 1 / a; }, tolerance));
  if (sizeof(T) <= 4) {
    operations.insert(operations.end(), {approximation<T>("v_exp", exp2l, tolerance),
                                         approximation<T>("v_log", log2l, tolerance), wave<T>("v_sin", sinl),
                                         wave<T>("v_cos", cosl)});
  }
  return operations;
}

Operations others() {
  return {
      {"v_fmac_f32", kShort | kAccumulates | kFlushes, [](f32 a, f32 b, f32 c) { return fused(a, b, c); }},
      {"v_fmac_f64", kShort | kAccumulates, [](f64 a, f64 b, f64 c) { return fused(a, b, c); }},
      {"v_fma_legacy_f16", 0, [](f16 a, f16 b, f16 c) { return fused(a, b, c); }},
      {"v_mad_legacy_f16", 0, [](f16 a, f16 b, f16 c) { return unfused(a, b, c); }},
      {"v_div_fixup_legacy_f16", 0, [](f16 a, f16 b, f16 c) { return fixUpDivision(a, b, c); }},
      {"v_mul_legacy_f32",
       0,
       [](f32 a, f32 b) { return a == 0 || b == 0 ? 0 : a * b; },
       {.eitherZero = true}},
      {"v_mad_legacy_f32",
       0,
       [](f32 a, f32 b, f32 c) { return flushed(a) == 0 || flushed(b) == 0 ? flushed(c) : unfused(a, b, c); },
       {.eitherZero = true}},
      {"v_pack_b32_f16", kOpSel, [](f16 a, f16 b) { return packHalves(toBits(a), toBits(b)); }},
  };
}

// The face, the two coordinates on it and twice the major axis, as LLVM's constant folder has them.
std::array<f32, 4> projectOnCube(f32 x, f32 y, f32 z) {
  if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y))
    return {z < 0 ? 5.0F : 4, z < 0 ? -x : x, -y, 2 * z};
  if (std::fabs(y) >= std::fabs(x)) return {y < 0 ? 3.0F : 2, x, y < 0 ? -z : z, 2 * y};
  return {x < 0 ? 1.0F : 0, x < 0 ? z : -z, -y, 2 * x};
}

Operations cubeMaps() {
  Operations operations;
  for (const char* name : {"v_cubeid_f32", "v_cubesc_f32", "v_cubetc_f32", "v_cubema_f32"}) {
    operations.emplace_back(
        name, 0, [part = operations.size()](f32 x, f32 y, f32 z) { return projectOnCube(x, y, z)[part]; });
  }
  return operations;
}

Operations conversions() {
  return {
      {"v_cvt_f32_i32", kShort, [](i32 a) -> f32 { return a; }},
      {"v_cvt_f32_u32", kShort, [](u32 a) -> f32 { return a; }},
      {"v_cvt_f64_i32", kShort, [](i32 a) -> f64 { return a; }},
      {"v_cvt_f64_u32", kShort, [](u32 a) -> f64 { return a; }},
      {"v_cvt_f16_i16", kShort, [](i16 a) -> f16 { return a; }},
      {"v_cvt_f16_u16", kShort, [](u16 a) -> f16 { return a; }},
      {"v_cvt_i32_f32", kShort, [](f32 a) { return truncate<i32>(a); }},
      {"v_cvt_u32_f32", kShort, [](f32 a) { return truncate<u32>(a); }},
      {"v_cvt_i32_f64", kShort, [](f64 a) { return truncate<i32>(a); }},
      {"v_cvt_u32_f64", kShort, [](f64 a) { return truncate<u32>(a); }},
      {"v_cvt_i16_f16", kShort, [](f16 a) { return truncate<i16>(a); }},
      {"v_cvt_u16_f16", kShort, [](f16 a) { return truncate<u16>(a); }},
      {"v_cvt_f16_f32", kShort, [](f32 a) -> f16 { return a; }},
      {"v_cvt_f32_f16", kShort, [](f16 a) -> f32 { return a; }},
      {"v_cvt_f32_f64", kShort | kFlushes, [](f64 a) -> f32 { return a; }},
      {"v_cvt_f64_f32", kShort | kFlushes, [](f32 a) -> f64 { return a; }},
      {"v_cvt_f32_ubyte0", kShort, [](u32 a) -> f32 { return a & 0xff; }},
      {"v_cvt_f32_ubyte1", kShort, [](u32 a) -> f32 { return a >> 8 & 0xff; }},
      {"v_cvt_f32_ubyte2", kShort, [](u32 a) -> f32 { return a >> 16 & 0xff; }},
      {"v_cvt_f32_ubyte3", kShort, [](u32 a) -> f32 { return a >> 24; }},
      {"v_cvt_off_f32_i4", kShort, [](u32 a) { return static_cast<f32>(signExtend(a, 4)) / 16; }},
      {"v_cvt_flr_i32_f32", kShort,
       [](f32 a) { return a == a ? optional(truncate<i32>(std::floor(a))) : std::nullopt; }},
      {"v_cvt_rpi_i32_f32", kShort,
       [](f32 a) {
         const bool sumIsExact = a + 0.5F == a + 0.5L;
         return sumIsExact ? optional(truncate<i32>(std::floor(a + 0.5F))) : std::nullopt;
       }},
      {"v_cvt_pkrtz_f16_f32", 0,
       [](f32 a, f32 b) {
         return a == a && b == b ? optional(packHalves(halfTowardZero(a), halfTowardZero(b))) : std::nullopt;
       }},
      {"v_cvt_pknorm_i16_f32", 0,
       [](f32 a, f32 b) { return packHalves(normalize<i16>(a), normalize<i16>(b)); }},
      {"v_cvt_pknorm_u16_f32", 0,
       [](f32 a, f32 b) { return packHalves(normalize<u16>(a), normalize<u16>(b)); }},
      {"v_cvt_pknorm_i16_f16", kOpSel,
       [](f16 a, f16 b) { return packHalves(normalize<i16>(a), normalize<i16>(b)); }},
      {"v_cvt_pknorm_u16_f16", kOpSel,
       [](f16 a, f16 b) { return packHalves(normalize<u16>(a), normalize<u16>(b)); }},
      {"v_cvt_norm_i16_f16", kShort, [](f16 a) { return normalize<i16>(a); }},
      {"v_cvt_norm_u16_f16", kShort, [](f16 a) { return normalize<u16>(a); }},
      {"v_cvt_pk_u8_f32", 0,
       [](f32 a, i32 b, u32 c) -> optional<u32> {
         if (a != std::trunc(a)) return {};
         return withField(c, 8 * (b & 3), 8, truncate<u8>(a));
       }},
  };
}

// An operation's row with other text, for instructions and sequences that have no regular form.
Row respelled(const Operation& operation, const std::string& text) {
  Rows rows;
  addForms(rows, operation);
  rows.front().text = text;
  return rows.front();
}

// Far from the ends of the range nothing is scaled: the result is the first source, and the flag is clear.
template <class T>
Row unscaledDivision(const std::string& text) {
  Row row = respelled({"v_div_scale", kNoModifiers, [](T a, T) { return std::pair(a, false); }}, text);
  row.prepare = [](Case c) {
    for (int lane = 0; lane < kLanes; ++lane) {
      for (const int number : {4, 8}) {
        const T value = std::ldexp(static_cast<T>(static_cast<i32>(c.random.next() | 1)),
                                   -static_cast<int>(c.random.below(50)));
        writeVector(c.wave, number, lane, 8 * sizeof(T), toBits(value));
      }
    }
  };
  return row;
}

// A set flag scales the result by a power of two, which whole divisions check.
template <class T>
Row unscaledFma(const std::string& text) {
  Row row = respelled({"v_div_fmas", kNoModifiers, [](T a, T b, T c) { return fused(a, b, c); }}, text);
  row.prepare = [prepare = row.prepare](Case c) {
    prepare(c);
    c.wave.vcc &= ~c.wave.exec;
  };
  return row;
}

// The compiler's IEEE division of v4 by v8. Two of its helpers get their own copies of the operands, from
// v12 and v14, so that each must do its part even if the whole sequence has a shortcut.
template <class T>
Row wholeDivision(std::string text) {
  for (size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at)) {
    const size_t end = text.find_first_not_of("0123456789", at + 1);
    text.replace(at, end - at, registerName('v', std::stoi(text.substr(at + 1)), 8 * sizeof(T)));
  }
  Row row = respelled({"v_div", kNoModifiers, [](T a, T b) { return a / b; }}, text);
  row.prepare = [prepare = row.prepare](Case c) {
    prepare(c);
    std::memcpy(c.wave.v[12], c.wave.v[4], 2 * sizeof c.wave.v[0]);
    std::memcpy(c.wave.v[14], c.wave.v[8], 2 * sizeof c.wave.v[0]);
  };
  row.reference = [reference = row.reference](const Wave& in, Outcome out) {
    reference(in, out);
    out.ignored.vcc = ~u64{0};
    for (const int temporary : {2, 3, 6, 7}) std::ranges::fill(out.ignored.v[temporary], ~0U);
  };
  return row;
}

void addWholeDivisions(Rows& rows) {
  rows.push_back(wholeDivision<f32>(
      "v_div_scale_f32 %16, s[48:49], %14, %14, %4; v_div_scale_f32 %18, vcc, %12, %8, %12; v_rcp_f32 %2, "
      "%16; "
      "v_fma_f32 %6, -%16, %2, 1.0; v_fma_f32 %2, %6, %2, %2; v_mul_f32 %0, %18, %2; v_fma_f32 %6, -%16, %0, "
      "%18; "
      "v_fma_f32 %0, %6, %2, %0; v_fma_f32 %6, -%16, %0, %18; v_div_fmas_f32 %0, %6, %2, %0; "
      "v_div_fixup_f32 %0, %0, %8, %4"));
  rows.push_back(
      wholeDivision<f64>("v_div_scale_f64 %16, s[48:49], %14, %14, %4; v_div_scale_f64 %18, vcc, %12, %8, "
                         "%12; v_rcp_f64 %2, %16; "
                         "v_fma_f64 %6, -%16, %2, 1.0; v_fma_f64 %2, %2, %6, %2; v_fma_f64 %6, -%16, %2, "
                         "1.0; v_fma_f64 %2, %2, %6, %2; "
                         "v_mul_f64 %0, %18, %2; v_fma_f64 %6, -%16, %0, %18; v_div_fmas_f64 %0, %6, %2, %0; "
                         "v_div_fixup_f64 %0, %0, %8, %4"));
}

// Bits 4 and 5 of MODE keep f32 denormals on the way in and on the way out.
void addModeChanges(Rows& rows) {
  const std::string setMode = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), ";
  const std::string add = "; v_add_f32 v0, v4, v8; ";
  rows.push_back(
      respelled({"v_add", kNoModifiers, [](f32 a, f32 b) { return flushed(flushed(a) + flushed(b)); }},
                setMode + "0" + add + setMode + "3"));
  rows.push_back(respelled({"v_add", kNoModifiers, [](f32 a, f32 b) { return a + b; }},
                           setMode + "3" + add + setMode + "0"));
  rows.back().mode = FloatMode::Graphics;
}

void addIrregularRows(Rows& rows) {
  constexpr u32 kHalf = kNoModifiers | kKeepsHigh;
  rows.insert(
      rows.end(),
      {unscaledDivision<f32>("v_div_scale_f32 v0, vcc, v4, v4, v8"),
       unscaledDivision<f32>("v_div_scale_f32 v0, vcc, v4, v8, v4"),
       unscaledDivision<f64>("v_div_scale_f64 v[0:1], vcc, v[4:5], v[4:5], v[8:9]"),
       unscaledDivision<f64>("v_div_scale_f64 v[0:1], vcc, v[4:5], v[8:9], v[4:5]"),
       unscaledFma<f32>("v_div_fmas_f32 v0, v4, v8, v12"),
       unscaledFma<f64>("v_div_fmas_f64 v[0:1], v[4:5], v[8:9], v[12:13]"),
       respelled({"v_madmk", kNoModifiers, [](f32 a, f32 b) { return unfused(a, 3.25F, b); }},
                 "v_madmk_f32 v0, v4, 3.25, v8"),
       respelled({"v_madak", kNoModifiers, [](f32 a, f32 b) { return unfused(a, b, 3.25F); }},
                 "v_madak_f32 v0, v4, v8, 3.25"),
       respelled({"v_madmk", kHalf, [](f16 a, f16 b) { return unfused<f16>(a, 3.25, b); }},
                 "v_madmk_f16 v0, v4, 3.25, v8"),
       respelled({"v_madak", kHalf, [](f16 a, f16 b) { return unfused<f16>(a, b, 3.25); }},
                 "v_madak_f16 v0, v4, v8, 3.25"),
       respelled({"v_cndmask", kNoModifiers,
                  [](u32 a, u32 b, bool c) { return c ? b & 0x7fffffff : a ^ 0x80000000; }},
                 "v_cndmask_b32_e64 v0, -v4, |v8|, vcc"),
       respelled({"v_mul", kNoModifiers, [](f16 a) -> f16 { return wide(a) * wide(fromBits<f16>(0x3118)); }},
                 "v_mul_f16 v0, 0.15915494, v4"),
       respelled({"v_mul", kNoModifiers, [](f64 a) { return a * fromBits<f64>(0x3fc45f306dc9c882); }},
                 "v_mul_f64 v[0:1], 0.15915494309189532, v[4:5]"),
       respelled({"v_add", kNoModifiers, [](f32 a) { return a + fromBits<f32>(3); }},
                 "v_add_f32 v0, 3, v4")});
}

}  // namespace

void addFloatRows(Rows& rows) {
  for (const Operations& family :
       {everyPrecision<f16>(), everyPrecision<f32>(), everyPrecision<f64>(), singleAndHalf<f16>(),
        singleAndHalf<f32>(), approximations<f16>(), approximations<f32>(), approximations<f64>(), others(),
        cubeMaps(), conversions()}) {
    for (const Operation& operation : family) addForms(rows, operation);
  }
  addIrregularRows(rows);
  addWholeDivisions(rows);
  addModeChanges(rows);
}

}  // namespace wavetank::test
