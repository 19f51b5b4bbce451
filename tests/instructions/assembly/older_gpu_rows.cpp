// What gfx803 and gfx900 have that gfx90a lacks, or do in another way.

#include <fmt/core.h>

#include <cstring>

#include "instructions/assembly/floats.h"
#include "instructions/assembly/operation.h"

namespace wavetank::test {
namespace {

u32 wordAt(const u8* bytes) {
  u32 word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

void giveEachLaneAWord(Case c) {
  for (int lane = 0; lane < kLanes; ++lane) c.wave.v[4][lane] = 4 * (lane ^ c.index);
}

// gfx9 gave these names to instructions without a carry, and to ones that keep the register's high half.
void addGfx8Arithmetic(Rows& rows) {
  for (const Operation& operation : std::vector<Operation>{
           {"v_add_u32", kShort, [](u32 a, u32 b) { return withCarry(u64{a} + b); }},
           {"v_sub_u32", kShort, [](u32 a, u32 b) { return withCarry(u64{a} - b); }},
           {"v_subrev_u32", kShort, [](u32 a, u32 b) { return withCarry(u64{b} - a); }},
           {"v_addc_u32", kShort, [](u32 a, u32 b, bool c) { return withCarry(u64{a} + b + c); }},
           {"v_subb_u32", kShort, [](u32 a, u32 b, bool c) { return withCarry(u64{a} - b - c); }},
           {"v_subbrev_u32", kShort, [](u32 a, u32 b, bool c) { return withCarry(u64{b} - a - c); }},
           {"v_mad_u16", 0, [](u16 a, u16 b, u16 c) -> u16 { return u32{a} * b + c; }},
           {"v_mad_i16", 0, [](i16 a, i16 b, i16 c) -> u16 { return a * b + c; }},
           {"v_fma_f16", 0, [](f16 a, f16 b, f16 c) { return fused(a, b, c); }},
           {"v_mad_f16", 0, [](f16 a, f16 b, f16 c) { return unfused(a, b, c); }},
           {"v_mac_f16", kShort | kAccumulates, [](f16 a, f16 b, f16 c) { return unfused(a, b, c); }},
       }) {
    addPlainForm(rows, operation);
  }
  rows.push_back(
      {"v_cmp_lt_u32 vcc, v4, v8 src0_sel:BYTE_1 src1_sel:BYTE_3", [](const Wave& in, Outcome out) {
         out.wave.vcc = 0;
         forActiveLanes(in, [&](int lane) {
           out.wave.vcc |= u64{(in.v[4][lane] >> 8 & 255) < in.v[8][lane] >> 24} << lane;
         });
       }});
}

void addRelativeMoves(Rows& rows) {
  const auto add = [&](const char* text, bool indexesSource, bool indexesResult) {
    rows.push_back({text,
                    [=](const Wave& in, Outcome out) {
                      forActiveLanes(in, [&](int lane) {
                        out.wave.v[indexesResult ? in.m0 : 0][lane] =
                            in.v[8 + (indexesSource ? in.m0 : 0)][lane];
                      });
                    },
                    [](Case c) { c.wave.m0 %= 8; }});
  };
  add("v_movrels_b32 v0, v8", true, false);
  add("v_movreld_b32 v0, v8", false, true);
  add("v_movrelsd_b32 v0, v8", true, true);
}

// M0 is the size of LDS, as far as the wave can tell.
void addLocalLimit(Rows& rows) {
  const auto add = [&](const char* text, void (*access)(Wave&, int lane, u8* word)) {
    const auto reference = [=](const Wave& in, Outcome out) {
      forActiveLanes(in, [&](int lane) {
        const u32 address = in.v[4][lane] + 16;
        u8 beyond[4] = {};
        access(out.wave, lane, address < in.m0 ? out.memory.local + address : beyond);
      });
    };
    rows.push_back(memoryRow(text, reference, [](Case c) {
      giveEachLaneAWord(c);
      c.wave.m0 = c.index % 4 == 0 ? UINT32_MAX : 4 * c.random.below(80);
    }));
  };
  add("ds_read_b32 v0, v4 offset:16", [](Wave& w, int lane, u8* word) { w.v[0][lane] = wordAt(word); });
  add("ds_write_b32 v4, v8 offset:16",
      [](Wave& w, int lane, u8* word) { std::memcpy(word, &w.v[8][lane], 4); });
  add("ds_wrxchg_rtn_b32 v0, v4, v8 offset:16", [](Wave& w, int lane, u8* word) {
    w.v[0][lane] = wordAt(word);
    std::memcpy(word, &w.v[8][lane], 4);
  });
}

void addGfx8Addresses(Rows& rows) {
  const auto add = [&](const std::string& text, u32 (*value)(const Wave&, const Memory&, int lane)) {
    const auto reference = [=](const Wave& in, Outcome out) {
      forActiveLanes(in, [&](int lane) { out.wave.v[0][lane] = value(in, out.memory, lane); });
    };
    rows.push_back(memoryRow(text, reference, giveEachLaneAWord));
  };
  const auto flatLoad = [](const char* base, const char* offset) {
    return fmt::format("v_mad_u64_u32 v[16:17], s[48:49], {}, 1, {}; flat_load_dword v0, v[16:17]", offset,
                       base);
  };
  add(flatLoad("s[36:37]", "v4"),
      [](const Wave& in, const Memory& m, int lane) { return wordAt(m.global + in.v[4][lane]); });
  add(flatLoad("s[38:39]", "v4"),
      [](const Wave& in, const Memory& m, int lane) { return wordAt(m.local + in.v[4][lane]); });
  add(flatLoad("s[40:41]", "12"),
      [](const Wave&, const Memory& m, int lane) { return wordAt(m.scratch[lane] + 12); });
  // A buffer of 2048 bytes, not records, with a stride of 16.
  add("s_mov_b64 s[48:49], s[36:37]; s_bitset1_b32 s49, 20; s_movk_i32 s50, 2048; s_mov_b32 s51, 0x20000; "
      "buffer_load_dword v0, v4, s[48:51], 0 idxen",
      [](const Wave& in, const Memory& m, int lane) {
        const u32 offset = 16 * in.v[4][lane];
        return offset < 2048 ? wordAt(m.global + offset) : 0;
      });
}

// Without SRAM ECC, these keep the other half of the register.
void addHalfLoads(Rows& rows) {
  const auto add = [&](const char* text, bool isLocal, int offset) {
    const auto reference = [=](const Wave& in, Outcome out) {
      const u8* window = isLocal ? out.memory.local : out.memory.global;
      forActiveLanes(in, [&](int lane) {
        out.wave.v[0][lane] = withField(in.v[0][lane], offset, 16, wordAt(window + in.v[4][lane]));
      });
    };
    rows.push_back(memoryRow(text, reference, giveEachLaneAWord));
  };
  add("global_load_short_d16 v0, v4, s[36:37]", false, 0);
  add("global_load_short_d16_hi v0, v4, s[36:37]", false, 16);
  add("ds_read_u16_d16 v0, v4", true, 0);
  add("ds_read_u16_d16_hi v0, v4", true, 16);
}

// The first source is a float, the second a low half and the third a high half.
void addUnfusedMix(Rows& rows) {
  const auto mix = [](f32 a, u32 b, u32 c) {
    return unfused<f32>(a, fromBits<f16>(b), fromBits<f16>(c >> 16));
  };
  const auto add = [&](const Operation& operation) {
    addPlainForm(rows, operation);
    rows.back().text += " op_sel:[0,0,1] op_sel_hi:[0,1,1]";
  };
  add({"v_mad_mix_f32", 0, mix});
  add({"v_mad_mixlo_f16", kKeepsHigh,
       [=](f32 a, u32 b, u32 c) -> std::optional<f16> { return mix(a, b, c); }});
}

template <class Add>
void addFor(Rows& rows, const char* gpu, std::initializer_list<Add> families) {
  const size_t first = rows.size();
  for (const Add add : families) add(rows);
  for (size_t i = first; i < rows.size(); ++i) rows[i].gpu = gpu;
}

}  // namespace

void addOlderGpuRows(Rows& rows) {
  addFor(rows, "gfx803", {addGfx8Arithmetic, addRelativeMoves, addLocalLimit, addGfx8Addresses});
  addFor(rows, "gfx900", {addHalfLoads, addUnfusedMix});
}

}  // namespace wavetank::test
