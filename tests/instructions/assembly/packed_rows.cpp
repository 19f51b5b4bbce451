// Packed, mixed-precision and dot-product instructions (VOP3P).

#include <fmt/core.h>

#include "instructions/assembly/bits.h"
#include "instructions/assembly/floats.h"
#include "instructions/assembly/operation.h"

namespace wavetank::test {
namespace {

// Each has a bit for each source.
struct Modifiers {
  u32 opSel = 0;
  u32 opSelHi = 7;
  u32 negLo = 0;
  u32 negHi = 0;
  bool clamp = false;
  bool firstIsScalar = false;
};

std::string listText(const char* name, u32 bits, size_t count) {
  if (count == 2) return fmt::format(" {}:[{},{}]", name, bits & 1, bits >> 1 & 1);
  return fmt::format(" {}:[{},{},{}]", name, bits & 1, bits >> 1 & 1, bits >> 2 & 1);
}

u64 randomPair(Type type, Case c, int lane, int position) {
  const u64 low = operandValue(type, c.index * kLanes + lane, position, c.random);
  return low | sampleValue(type, c.random) << widthOf(type);
}

std::string packedText(const Operation& element, const Modifiers& m) {
  const size_t count = element.sources.size();
  const int width = 2 * widthOf(element.result);
  std::string text = element.name.substr(0, element.name.find(' ')) + " " + registerName('v', 0, width);
  for (int i = 0; i < std::ssize(element.sources); ++i) {
    text +=
        ", " + (i == 0 && m.firstIsScalar ? registerName('s', 20, width) : registerName('v', 4 * i, width));
  }
  text += listText("op_sel", m.opSel, count) + listText("op_sel_hi", m.opSelHi, count);
  if (m.negLo | m.negHi) text += listText("neg_lo", m.negLo, count) + listText("neg_hi", m.negHi, count);
  return m.clamp || element.name.ends_with(" clamp") ? text + " clamp" : text;
}

// The first source is also the destination, so both halves must be read before either is written.
Row packedRow(const Operation& element, const Modifiers& m) {
  const Type type = element.result;
  const int width = widthOf(type);
  const int count = static_cast<int>(element.sources.size());
  const auto half = [=](const Wave& in, int lane, u32 selects, u32 negates) {
    LaneInputs inputs{};
    for (int i = 0; i < count; ++i) {
      const u64 pair =
          i == 0 && m.firstIsScalar ? readScalar(in, 20, 2 * width) : readVector(in, 4 * i, lane, 2 * width);
      inputs[i] = (pair >> (bit(selects, i) ? width : 0) & lowBits(width)) ^ u64 { bit(negates, i) }
                                                                                 << (width - 1);
    }
    const u64 bits = element.compute(inputs).bits;
    return m.clamp ? clampToUnit(type, bits) : bits;
  };
  Row row{packedText(element, m)};
  row.reference = [=](const Wave& in, Outcome out) {
    forActiveLanes(in, [&](int lane) {
      const u64 pair = half(in, lane, m.opSel, m.negLo) | half(in, lane, m.opSelHi, m.negHi) << width;
      writeVector(out.wave, 0, lane, 2 * width, pair);
    });
  };
  row.prepare = [=](Case c) {
    writeScalar(c.wave, 20, 2 * width, randomPair(type, c, 0, 0));
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int i = 0; i < count; ++i)
        writeVector(c.wave, 4 * i, lane, 2 * width, randomPair(type, c, lane, i));
    }
  };
  row.result = type;
  row.tolerance.eitherZero = m.clamp;
  return row;
}

std::vector<Operation> elementOperations() {
  return {
      {"v_pk_add_u16", 0, [](u16 a, u16 b) -> u16 { return a + b; }},
      {"v_pk_add_i16", 0, [](u16 a, u16 b) -> u16 { return a + b; }},
      {"v_pk_sub_u16", 0, [](u16 a, u16 b) -> u16 { return a - b; }},
      {"v_pk_sub_i16", 0, [](u16 a, u16 b) -> u16 { return a - b; }},
      {"v_pk_add_u16 clamp", 0, [](u16 a, u16 b) { return saturate<u16>(a + b); }},
      {"v_pk_add_i16 clamp", 0, [](i16 a, i16 b) { return saturate<i16>(a + b); }},
      {"v_pk_sub_u16 clamp", 0, [](u16 a, u16 b) { return saturate<u16>(a - b); }},
      {"v_pk_sub_i16 clamp", 0, [](i16 a, i16 b) { return saturate<i16>(a - b); }},
      {"v_pk_mul_lo_u16", 0, [](u16 a, u16 b) -> u16 { return u32{a} * b; }},
      {"v_pk_mad_u16", 0, [](u16 a, u16 b, u16 c) -> u16 { return u32{a} * b + c; }},
      {"v_pk_mad_i16", 0, [](i16 a, i16 b, i16 c) -> u16 { return a * b + c; }},
      {"v_pk_mad_u16 clamp", 0, [](u16 a, u16 b, u16 c) { return saturate<u16>(i64{a} * b + c); }},
      {"v_pk_mad_i16 clamp", 0, [](i16 a, i16 b, i16 c) { return saturate<i16>(a * b + c); }},
      {"v_pk_lshlrev_b16", 0, [](u16 a, u16 b) -> u16 { return b << a % 16; }},
      {"v_pk_lshrrev_b16", 0, [](u16 a, u16 b) -> u16 { return b >> a % 16; }},
      {"v_pk_ashrrev_i16", 0, [](u16 a, i16 b) -> u16 { return b >> a % 16; }},
      {"v_pk_min_u16", 0, [](u16 a, u16 b) { return std::min(a, b); }},
      {"v_pk_min_i16", 0, [](i16 a, i16 b) { return std::min(a, b); }},
      {"v_pk_max_u16", 0, [](u16 a, u16 b) { return std::max(a, b); }},
      {"v_pk_max_i16", 0, [](i16 a, i16 b) { return std::max(a, b); }},
      {"v_pk_add_f16", 0, [](f16 a, f16 b) -> f16 { return wide(a) + wide(b); }},
      {"v_pk_mul_f16", 0, [](f16 a, f16 b) -> f16 { return wide(a) * wide(b); }},
      {"v_pk_min_f16", 0, [](f16 a, f16 b) { return minimum(a, b); }},
      {"v_pk_max_f16", 0, [](f16 a, f16 b) { return maximum(a, b); }},
      {"v_pk_fma_f16", 0, [](f16 a, f16 b, f16 c) { return fused(a, b, c); }},
      {"v_pk_add_f32", 0, [](f32 a, f32 b) { return a + b; }},
      {"v_pk_mul_f32", 0, [](f32 a, f32 b) { return a * b; }},
      {"v_pk_fma_f32", 0, [](f32 a, f32 b, f32 c) { return fused(a, b, c); }},
  };
}

void addElementRows(Rows& rows) {
  for (const Operation& element : elementOperations()) {
    Random random(element.name);
    const u32 signs = isFloat(element.result) ? 8 : 1;
    rows.push_back(packedRow(element, {}));
    rows.push_back(packedRow(element, {7, 0, random.below(signs), random.below(signs), signs > 1}));
    rows.push_back(packedRow(
        element, {random.below(8), random.below(8), random.below(signs), random.below(signs), false, true}));
  }
}

// A row that gives v[0:1] as a function of v[0:1], v[4:5], v[8:9] and v[12:13], which hold pairs of `type`.
Row laneRow(const std::string& text, Type type, Type result,
            const std::function<u64(u64 d, u64 a, u64 b, u64 c)>& compute) {
  Row row{text, [=](const Wave& in, Outcome out) {
            forActiveLanes(in, [&](int lane) {
              const auto read = [&](int number) { return readVector(in, number, lane, 64); };
              const int width = 2 * widthOf(type);
              writeVector(out.wave, 0, lane, width, compute(read(0), read(4), read(8), read(12)));
            });
          }};
  row.prepare = [=](Case c) {
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int i = 0; i < 4; ++i)
        writeVector(c.wave, 4 * i, lane, 2 * widthOf(type), randomPair(type, c, lane, (i + 3) % 4));
    }
  };
  row.result = result;
  return row;
}

f16 halfOf(u64 pair, int index) { return fromBits<f16>(pair >> 16 * index); }

void addMovesAndConstants(Rows& rows) {
  for (u32 selects = 0; selects < 4; ++selects) {
    rows.push_back(laneRow("v_pk_mov_b32 v[0:1], v[4:5], v[0:1]" + listText("op_sel", selects, 2), Type::I32,
                           Type::I32, [=](u64 d, u64 a, u64, u64) {
                             return withField(a >> (bit(selects, 0) ? 32 : 0), 32, 32,
                                              d >> (bit(selects, 1) ? 32 : 0));
                           }));
  }
  rows.push_back(
      laneRow("v_pk_mov_b32 v[0:1], 0, 0", Type::I32, Type::I32, [](u64, u64, u64, u64) { return 0; }));
  rows.push_back(laneRow("v_pk_mul_f32 v[0:1], v[4:5], 2.0 op_sel_hi:[1,0]", Type::F32, Type::F32,
                         [](u64, u64 a, u64, u64) {
                           return toBits(fromBits<f32>(a) * 2) | toBits(fromBits<f32>(a >> 32) * 2) << 32;
                         }));
  rows.push_back(
      laneRow("v_pk_mul_f16 v0, v4, -4.0 op_sel_hi:[1,0]", Type::F16, Type::F16, [](u64, u64 a, u64, u64) {
        return packHalves(toBits<f16>(halfOf(a, 0) * -4), toBits<f16>(halfOf(a, 1) * -4));
      }));
  rows.push_back(laneRow("v_pk_add_u16 v0, v4, -3 op_sel_hi:[1,0]", Type::I16, Type::I16,
                         [](u64, u64 a, u64, u64) { return packHalves(a - 3, (a >> 16) - 3); }));
  rows.push_back(laneRow("v_pk_fmac_f16 v0, v4, v8", Type::F16, Type::F16, [](u64 d, u64 a, u64 b, u64) {
    const auto half = [&](int i) { return toBits(fused(halfOf(a, i), halfOf(b, i), halfOf(d, i))); };
    return packHalves(half(0), half(1));
  }));
}

// op_sel_hi says that a source is a half, and op_sel which. The sum is a float before it is a half.
Row mixRow(const std::string& name, u32 opSel, u32 opSelHi, bool modified) {
  const std::string text = name + (modified ? " v0, -v4, |v8|, -|v12|" : " v0, v4, v8, v12") +
                           listText("op_sel", opSel, 3) + listText("op_sel_hi", opSelHi, 3);
  const bool isHalf = name.ends_with("f16");
  const int offset = name == "v_fma_mixhi_f16" ? 16 : 0;
  return laneRow(text, Type::F16, isHalf ? Type::F16 : Type::F32, [=](u64 d, u64 a, u64 b, u64 c) {
    const auto source = [&](u64 bits, int i) {
      return bit(opSelHi, i) ? static_cast<f32>(halfOf(bits, bit(opSel, i))) : fromBits<f32>(bits);
    };
    const f32 sum = modified ? fused(-source(a, 0), std::fabs(source(b, 1)), -std::fabs(source(c, 2)))
                             : fused(source(a, 0), source(b, 1), source(c, 2));
    return isHalf ? withField(d, offset, 16, toBits(static_cast<f16>(sum))) : toBits(sum);
  });
}

i64 dot(u64 a, u64 b, int count, bool isSigned) {
  const int width = 32 / count;
  const auto element = [&](u64 bits, int i) {
    return isSigned ? signExtend(bits >> width * i, width)
                    : static_cast<i64>(bits >> width * i & lowBits(width));
  };
  i64 sum = 0;
  for (int i = 0; i < count; ++i) sum += element(a, i) * element(b, i);
  return sum;
}

void addIntegerDots(Rows& rows, int count) {
  const auto add = [&](const std::string& text, const std::function<u64(u64, u64, u64, u64)>& compute) {
    rows.push_back(
        laneRow(fmt::format(fmt::runtime(text), count, 32 / count), Type::I16, Type::I32, compute));
  };
  add("v_dot{}_u32_u{} v0, v4, v8, v12",
      [=](u64, u64 a, u64 b, u64 c) { return dot(a, b, count, false) + c; });
  add("v_dot{}_i32_i{} v0, v4, v8, v12",
      [=](u64, u64 a, u64 b, u64 c) { return dot(a, b, count, true) + c; });
  add("v_dot{}c_i32_i{} v0, v4, v8", [=](u64 d, u64 a, u64 b, u64) { return dot(a, b, count, true) + d; });
  add("v_dot{}_u32_u{} v0, v4, v8, v12 clamp",
      [=](u64, u64 a, u64 b, u64 c) { return saturate<u32>(dot(a, b, count, false) + static_cast<u32>(c)); });
  add("v_dot{}_i32_i{} v0, v4, v8, v12 clamp",
      [=](u64, u64 a, u64 b, u64 c) { return saturate<i32>(dot(a, b, count, true) + static_cast<i32>(c)); });
}

// Our sources do not say how the sum is rounded, so the operands are small numbers that need no rounding.
Row floatDot(const std::string& text) {
  Row row = laneRow(text, Type::F16, Type::F32, [](u64 d, u64 a, u64 b, u64) {
    return toBits<f32>(wide(halfOf(a, 0)) * halfOf(b, 0) + wide(halfOf(a, 1)) * halfOf(b, 1) +
                       fromBits<f32>(d));
  });
  row.prepare = [](Case c) {
    const auto small = [&](Type type) { return roundTo(type, (c.random.below(1024) - 511.5) / 8); };
    for (int lane = 0; lane < kLanes; ++lane) {
      c.wave.v[0][lane] = small(Type::F32);
      for (const int number : {4, 8}) c.wave.v[number][lane] = packHalves(small(Type::F16), small(Type::F16));
    }
  };
  return row;
}

}  // namespace

void addPackedRows(Rows& rows) {
  addElementRows(rows);
  addMovesAndConstants(rows);
  for (const char* name : {"v_fma_mix_f32", "v_fma_mixlo_f16", "v_fma_mixhi_f16"}) {
    rows.insert(rows.end(), {mixRow(name, 0, 0, false), mixRow(name, 5, 7, false), mixRow(name, 2, 3, true),
                             mixRow(name, 0, 4, true)});
  }
  for (const int count : {2, 4, 8}) addIntegerDots(rows, count);
  rows.push_back(floatDot("v_dot2_f32_f16 v0, v4, v8, v0"));
  rows.push_back(floatDot("v_dot2c_f32_f16 v0, v4, v8"));
}

}  // namespace wavetank::test
