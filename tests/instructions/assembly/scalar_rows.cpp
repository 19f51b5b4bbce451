// Scalar ALU instructions and branches.

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "instructions/assembly/bits.h"
#include "instructions/assembly/row.h"

namespace wavetank::test {
namespace {

// Operands are zero-extended; `d` is cut to its width afterwards.
struct Scalar {
  u64 d, a, b, exec;
  bool scc;
};

using Meaning = std::function<void(Scalar&)>;
using Value = std::function<u64(u64 a, u64 b)>;

// In bits; 0 for an operand that the instruction lacks.
struct Shape {
  int d = 0, a = 0, b = 0;
};

// Where the sources come from: the lifter treats constants and lane masks apart from plain numbers.
enum class Sources : u8 { Registers, LastIsConstant, LaneMasks };

Row scalarRow(const std::string& name, Shape shape, const Meaning& meaning, Sources sources,
              i32 constant = 0) {
  std::vector<std::string> operands;
  if (shape.d) operands.push_back(registerName('s', 16, shape.d));
  if (shape.a) operands.push_back(registerName('s', 20, shape.a));
  if (shape.b) operands.push_back(registerName('s', 24, shape.b));
  if (sources == Sources::LastIsConstant) operands.back() = std::to_string(constant);

  Row row;
  if (sources == Sources::LaneMasks)
    row.text = "v_cmp_lt_u32 s[20:21], v4, v8; v_cmp_gt_u32 s[24:25], v4, v12; ";
  row.text += name;
  for (size_t i = 0; i < operands.size(); ++i) row.text += (i ? ", " : " ") + operands[i];
  row.waves = sources == Sources::Registers ? 256 : 32;
  row.prepare = [=](Case c) {
    const auto sample = [&](int width) { return sampleValue(width == 64 ? Type::I64 : Type::I32, c.random); };
    const u64 a = sample(shape.a);
    const u64 bitField = c.random.below(64) | c.random.below(70) << 16;
    writeScalar(c.wave, 20, shape.a, a);
    writeScalar(c.wave, 24, shape.b, c.index % 8 == 0 ? a : c.index % 4 == 1 ? bitField : sample(shape.b));
  };
  row.reference = [=](const Wave& in, Outcome out) {
    if (sources == Sources::LaneMasks) {
      writeScalar(out.wave, 20, 64, ballot(in, [&](int lane) { return in.v[4][lane] < in.v[8][lane]; }));
      writeScalar(out.wave, 24, 64, ballot(in, [&](int lane) { return in.v[4][lane] > in.v[12][lane]; }));
    }
    Scalar x{readScalar(in, 16, shape.d), readScalar(out.wave, 20, shape.a),
             readScalar(out.wave, 24, shape.b), in.exec, in.scc != 0};
    if (sources == Sources::LastIsConstant)
      (shape.b ? x.b : x.a) = i64{constant} & lowBits(shape.b ? shape.b : shape.a);
    meaning(x);
    writeScalar(out.wave, 16, shape.d, x.d);
    out.wave.exec = x.exec;
    out.wave.scc = x.scc;
  };
  return row;
}

class Table {
 public:
  explicit Table(Rows& rows) : rows_(rows) {}

  void add(const std::string& name, Shape shape, const Meaning& meaning) {
    rows_.push_back(scalarRow(name, shape, meaning, Sources::Registers));
    rows_.push_back(scalarRow(name, shape, meaning, Sources::LastIsConstant, random_.pick(kConstants)));
    if (shape.a == 64) rows_.push_back(scalarRow(name, shape, meaning, Sources::LaneMasks));
  }

  void keepsScc(const std::string& name, Shape shape, const Value& value) {
    add(name, shape, [=](Scalar& x) { x.d = value(x.a, x.b); });
  }

  void setsSccIfNonzero(const std::string& name, Shape shape, const Value& value) {
    add(name, shape, [=](Scalar& x) { x.scc = (x.d = value(x.a, x.b) & lowBits(shape.d)) != 0; });
  }

  // SOPK: `a` is the register and `b` the 16 bits of the immediate.
  void withImmediate(const std::string& name, const Meaning& meaning) {
    for (const u16 immediate : {0x7fff, 0xff80}) {
      rows_.push_back({fmt::format("{} s16, {:#x}", name, immediate),
                       [=](const Wave& in, Outcome out) {
                         Scalar x{in.s[0], in.s[0], immediate, in.exec, in.scc != 0};
                         meaning(x);
                         out.wave.s[0] = x.d;
                         out.wave.scc = x.scc;
                       },
                       [=](Case c) {
                         const u64 choices[] = {immediate, static_cast<u64>(signExtend(immediate, 16)),
                                                sampleValue(Type::I32, c.random)};
                         c.wave.s[0] = c.random.pick(choices);
                       }});
    }
  }

 private:
  static constexpr i32 kConstants[] = {0, 1, -1, 5, 31, 32, 64, -16, 0x80008, 0x7fffffff};
  Rows& rows_;
  Random random_{1};
};

i64 s32(u64 bits) { return signExtend(bits, 32); }

void setCarry(Scalar& x, u64 exact) { x.scc = (x.d = exact) >> 32 != 0; }
void setOverflow(Scalar& x, i64 exact) { x.scc = s32(x.d = exact) != exact; }
void choose(Scalar& x, bool first) { x.d = (x.scc = first) ? x.a : x.b; }

void addArithmetic(Table& t) {
  constexpr Shape kUnary{32, 32};
  constexpr Shape kBinary{32, 32, 32};
  t.add("s_add_u32", kBinary, [](Scalar& x) { setCarry(x, x.a + x.b); });
  t.add("s_sub_u32", kBinary, [](Scalar& x) { setCarry(x, x.a - x.b); });
  t.add("s_addc_u32", kBinary, [](Scalar& x) { setCarry(x, x.a + x.b + x.scc); });
  t.add("s_subb_u32", kBinary, [](Scalar& x) { setCarry(x, x.a - x.b - x.scc); });
  t.add("s_add_i32", kBinary, [](Scalar& x) { setOverflow(x, s32(x.a) + s32(x.b)); });
  t.add("s_sub_i32", kBinary, [](Scalar& x) { setOverflow(x, s32(x.a) - s32(x.b)); });
  t.add("s_min_i32", kBinary, [](Scalar& x) { choose(x, s32(x.a) < s32(x.b)); });
  t.add("s_min_u32", kBinary, [](Scalar& x) { choose(x, x.a < x.b); });
  t.add("s_max_i32", kBinary, [](Scalar& x) { choose(x, s32(x.a) > s32(x.b)); });
  t.add("s_max_u32", kBinary, [](Scalar& x) { choose(x, x.a > x.b); });
  for (int n = 1; n <= 4; ++n) {
    t.add(fmt::format("s_lshl{}_add_u32", n), kBinary, [=](Scalar& x) { setCarry(x, (x.a << n) + x.b); });
  }
  t.keepsScc("s_mul_i32", kBinary, [](u64 a, u64 b) { return a * b; });
  t.keepsScc("s_mul_hi_u32", kBinary, [](u64 a, u64 b) { return a * b >> 32; });
  t.keepsScc("s_mul_hi_i32", kBinary, [](u64 a, u64 b) { return s32(a) * s32(b) >> 32; });
  t.setsSccIfNonzero("s_abs_i32", kUnary, [](u64 a, u64) { return std::abs(s32(a)); });
  t.setsSccIfNonzero("s_absdiff_i32", kBinary, [](u64 a, u64 b) { return std::abs(s32(a - b)); });
  t.keepsScc("s_sext_i32_i8", kUnary, [](u64 a, u64) { return signExtend(a, 8); });
  t.keepsScc("s_sext_i32_i16", kUnary, [](u64 a, u64) { return signExtend(a, 16); });
  t.keepsScc("s_pack_ll_b32_b16", kBinary, [](u64 a, u64 b) { return (a & 0xffff) | b << 16; });
  t.keepsScc("s_pack_lh_b32_b16", kBinary, [](u64 a, u64 b) { return (a & 0xffff) | (b & 0xffff0000); });
  t.keepsScc("s_pack_hh_b32_b16", kBinary, [](u64 a, u64 b) { return a >> 16 | (b & 0xffff0000); });
  t.keepsScc("s_bitreplicate_b64_b32", {64, 32},
             [](u64 a, u64) { return eachBit([=](int i) { return bit(a, i / 2); }); });
  t.withImmediate("s_movk_i32", [](Scalar& x) { x.d = signExtend(x.b, 16); });
  t.withImmediate("s_cmovk_i32", [](Scalar& x) { x.d = x.scc ? signExtend(x.b, 16) : x.d; });
  t.withImmediate("s_addk_i32", [](Scalar& x) { setOverflow(x, s32(x.a) + signExtend(x.b, 16)); });
  t.withImmediate("s_mulk_i32", [](Scalar& x) { x.d = x.a * signExtend(x.b, 16); });
}

void addLogic(Table& t) {
  const std::pair<std::string, Value> kOperations[] = {
      {"and", [](u64 a, u64 b) { return a & b; }},    {"or", [](u64 a, u64 b) { return a | b; }},
      {"xor", [](u64 a, u64 b) { return a ^ b; }},    {"andn2", [](u64 a, u64 b) { return a & ~b; }},
      {"orn2", [](u64 a, u64 b) { return a | ~b; }},  {"nand", [](u64 a, u64 b) { return ~(a & b); }},
      {"nor", [](u64 a, u64 b) { return ~(a | b); }}, {"xnor", [](u64 a, u64 b) { return ~(a ^ b); }},
      {"andn1", [](u64 a, u64 b) { return ~a & b; }}, {"orn1", [](u64 a, u64 b) { return ~a | b; }}};
  for (const auto& [name, value] : kOperations) {
    t.add("s_" + name + "_saveexec_b64", {64, 64}, [value](Scalar& x) {
      x.d = x.exec;
      x.scc = (x.exec = value(x.a, x.exec)) != 0;
    });
    if (name.starts_with("andn")) {
      t.add("s_" + name + "_wrexec_b64", {64, 64},
            [value](Scalar& x) { x.scc = (x.d = x.exec = value(x.a, x.exec)) != 0; });
    }
    if (name.ends_with("n1")) continue;
    for (const int w : {32, 64}) t.setsSccIfNonzero(fmt::format("s_{}_b{}", name, w), {w, w, w}, value);
  }
}

// A field that runs past the top bit gets the bits that an arithmetic or logical shift brings in.
u64 extractField(u64 source, u64 control, int w, bool isSigned) {
  const int width = std::min<int>(control >> 16 & 0x7f, 64);
  if (width == 0) return 0;
  const u64 offset = control % w;
  return isSigned ? signExtend(signExtend(source, w) >> offset, width) : source >> offset & lowBits(width);
}

void addBitOperations(Table& t, int w) {
  const auto name = [w](const char* stem) { return stem + std::to_string(w); };
  const Shape unary{w, w};
  const Shape shift{w, w, 32};
  const Shape count{32, w};
  t.keepsScc(name("s_mov_b"), unary, [](u64 a, u64) { return a; });
  t.add(name("s_cmov_b"), unary, [](Scalar& x) { x.d = x.scc ? x.a : x.d; });
  t.add(name("s_cselect_b"), {w, w, w}, [](Scalar& x) { x.d = x.scc ? x.a : x.b; });
  t.setsSccIfNonzero(name("s_not_b"), unary, [](u64 a, u64) { return ~a; });
  t.setsSccIfNonzero(name("s_wqm_b"), unary,
                     [](u64 a, u64) { return eachBit([=](int i) { return a >> (i & ~3) & 15; }); });
  t.setsSccIfNonzero(name("s_quadmask_b"), unary,
                     [](u64 a, u64) { return eachBit([=](int i) { return i < 16 && (a >> 4 * i & 15); }); });
  t.keepsScc(name("s_brev_b"), unary, [=](u64 a, u64) { return reverseBits(a, w); });
  t.setsSccIfNonzero(name("s_bcnt0_i32_b"), count, [=](u64 a, u64) { return w - std::popcount(a); });
  t.setsSccIfNonzero(name("s_bcnt1_i32_b"), count, [](u64 a, u64) { return std::popcount(a); });
  t.keepsScc(name("s_ff0_i32_b"), count, [=](u64 a, u64) { return firstFromBottom(~a, w); });
  t.keepsScc(name("s_ff1_i32_b"), count, [=](u64 a, u64) { return firstFromBottom(a, w); });
  t.keepsScc(name("s_flbit_i32_b"), count, [=](u64 a, u64) { return firstFromTop(a, w); });
  t.keepsScc(w == 32 ? "s_flbit_i32" : "s_flbit_i32_i64", count,
             [=](u64 a, u64) { return firstFromTop(bit(a, w - 1) ? ~a : a, w); });
  t.add(name("s_bitset0_b"), {w, 32}, [=](Scalar& x) { x.d &= ~(u64{1} << x.a % w); });
  t.add(name("s_bitset1_b"), {w, 32}, [=](Scalar& x) { x.d |= u64{1} << x.a % w; });
  t.add(name("s_bitcmp0_b"), {0, w, 32}, [=](Scalar& x) { x.scc = !bit(x.a, x.b % w); });
  t.add(name("s_bitcmp1_b"), {0, w, 32}, [=](Scalar& x) { x.scc = bit(x.a, x.b % w); });
  t.setsSccIfNonzero(name("s_lshl_b"), shift, [=](u64 a, u64 b) { return a << b % w; });
  t.setsSccIfNonzero(name("s_lshr_b"), shift, [=](u64 a, u64 b) { return a >> b % w; });
  t.setsSccIfNonzero(name("s_ashr_i"), shift, [=](u64 a, u64 b) { return signExtend(a, w) >> b % w; });
  t.keepsScc(name("s_bfm_b"), {w, 32, 32},
             [=](u64 a, u64 b) { return lowBits(static_cast<int>(a % w)) << b % w; });
  t.setsSccIfNonzero(name("s_bfe_u"), shift, [=](u64 a, u64 b) { return extractField(a, b, w, false); });
  t.setsSccIfNonzero(name("s_bfe_i"), shift, [=](u64 a, u64 b) { return extractField(a, b, w, true); });
}

void addComparisons(Table& t) {
  const std::pair<std::string, std::function<bool(i64, i64)>> kRelations[] = {
      {"eq", std::equal_to()},      {"lg", std::not_equal_to()}, {"gt", std::greater()},
      {"ge", std::greater_equal()}, {"lt", std::less()},         {"le", std::less_equal()}};
  for (const auto& [name, holds] : kRelations) {
    const Meaning compareBits = [holds](Scalar& x) {
      x.scc = holds(static_cast<i64>(x.a), static_cast<i64>(x.b));
    };
    t.add("s_cmp_" + name + "_i32", {0, 32, 32}, [holds](Scalar& x) { x.scc = holds(s32(x.a), s32(x.b)); });
    t.add("s_cmp_" + name + "_u32", {0, 32, 32}, compareBits);
    t.withImmediate("s_cmpk_" + name + "_i32",
                    [holds](Scalar& x) { x.scc = holds(s32(x.a), signExtend(x.b, 16)); });
    t.withImmediate("s_cmpk_" + name + "_u32", compareBits);
    if (name == "eq" || name == "lg") t.add("s_cmp_" + name + "_u64", {0, 64, 64}, compareBits);
  }
}

void addBranches(Rows& rows) {
  const std::pair<std::string, bool (*)(const Wave&)> kBranches[] = {
      {"s_branch", [](const Wave&) { return true; }},
      {"s_cbranch_scc0", [](const Wave& in) { return in.scc == 0; }},
      {"s_cbranch_scc1", [](const Wave& in) { return in.scc != 0; }},
      {"s_cbranch_vccz", [](const Wave& in) { return in.vcc == 0; }},
      {"s_cbranch_vccnz", [](const Wave& in) { return in.vcc != 0; }},
      {"s_cbranch_execz", [](const Wave& in) { return in.exec == 0; }},
      {"s_cbranch_execnz", [](const Wave& in) { return in.exec != 0; }}};
  for (const auto& [name, taken] : kBranches) {
    rows.push_back({name + " 1; s_mov_b32 s16, 7", [taken](const Wave& in, Outcome out) {
                      if (!taken(in)) out.wave.s[0] = 7;
                    }});
  }
  // A long branch, as the compiler relaxes one.
  rows.push_back(
      {"s_getpc_b64 s[48:49]; s_add_u32 s48, s48, 16; s_addc_u32 s49, s49, 0; s_setpc_b64 s[48:49]; "
       "s_mov_b32 s16, 7; s_cmp_eq_u32 0, 0",
       [](const Wave&, Outcome out) { out.wave.scc = 1; }});
  for (const char* hint : {"s_nop 7", "s_sleep 1", "s_setprio 1", "s_waitcnt 0", "s_icache_inv",
                           "s_dcache_inv", "s_dcache_wb", "s_barrier", "s_wakeup", "v_nop", "buffer_wbinvl1",
                           "buffer_wbinvl1_vol", "buffer_wbl2", "buffer_invl2"}) {
    rows.push_back({hint, [](const Wave&, Outcome) {}});
  }
}

void addSpecialRegisters(Rows& rows) {
  const auto add = [&](const char* text, void (*change)(Wave&)) {
    rows.push_back(
        {text, [=](const Wave&, Outcome out) { change(out.wave); }, [](Case c) { c.wave.m0 &= 2; }});
  };
  add("s_mov_b32 exec_lo, s20", [](Wave& w) { w.exec = withField(w.exec, 0, 32, w.s[4]); });
  add("s_mov_b32 exec_hi, vcc_lo", [](Wave& w) { w.exec = withField(w.exec, 32, 32, w.vcc); });
  add("s_mov_b32 vcc_hi, exec_lo", [](Wave& w) { w.vcc = withField(w.vcc, 32, 32, w.exec); });
  add("s_mov_b32 m0, exec_hi", [](Wave& w) { w.m0 = w.exec >> 32; });
  add("s_mov_b32 s16, src_scc", [](Wave& w) { w.s[0] = w.scc; });
  add("s_mov_b32 s16, src_vccz", [](Wave& w) { w.s[0] = w.vcc == 0; });
  add("s_mov_b32 s16, src_execz", [](Wave& w) { w.s[0] = w.exec == 0; });
  add("s_mov_b32 s16, 0.15915494", [](Wave& w) { w.s[0] = 0x3e22f983; });
  add("s_mov_b64 s[16:17], -4.0", [](Wave& w) { writeScalar(w, 16, 64, toBits(-4.0)); });
  add("s_movrels_b32 s16, s20", [](Wave& w) { w.s[0] = w.s[4 + w.m0]; });
  add("s_movreld_b32 s16, s20", [](Wave& w) { w.s[w.m0] = w.s[4]; });
  add("s_movrels_b64 s[16:17], s[20:21]", [](Wave& w) { std::copy_n(&w.s[4 + w.m0], 2, &w.s[0]); });
  add("s_movreld_b64 s[16:17], s[20:21]", [](Wave& w) { std::copy_n(&w.s[4], 2, &w.s[w.m0]); });
  // Round to nearest, denormals kept, DX10_CLAMP and IEEE: what the kernel descriptor asks for.
  add("s_getreg_b32 s16, hwreg(HW_REG_MODE, 0, 10)", [](Wave& w) { w.s[0] = 0x3f0; });
}

}  // namespace

void addScalarRows(Rows& rows) {
  Table table(rows);
  addArithmetic(table);
  addLogic(table);
  addBitOperations(table, 32);
  addBitOperations(table, 64);
  addComparisons(table);
  addBranches(rows);
  addSpecialRegisters(rows);
}

}  // namespace wavetank::test
