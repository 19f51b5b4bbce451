// Instructions that move data between lanes, or between kinds of register.

#include <fmt/core.h>

#include <bit>

#include "instructions/assembly/floats.h"
#include "instructions/assembly/operation.h"

namespace wavetank::test {
namespace {

const std::string kWait = "; s_waitcnt lgkmcnt(0)";

// A row that gives each active lane of v0 a value.
Row eachLane(const std::string& text, const std::function<u32(const Wave&, int)>& value) {
  return {text, [=](const Wave& in, Outcome out) {
            forActiveLanes(in, [&](int lane) { out.wave.v[0][lane] = value(in, lane); });
          }};
}

// An inactive lane gives 0.
u32 fetch(const Wave& in, u32 lane) { return bit(in.exec, lane % kLanes) ? in.v[8][lane % kLanes] : 0; }

// These ignore the exec mask, but for the choice of the first lane.
void addScalarMoves(Rows& rows) {
  const auto add = [&](const char* text, void (*change)(Wave&)) {
    rows.push_back({text, [=](const Wave&, Outcome out) { change(out.wave); }});
  };
  add("v_readfirstlane_b32 s16, v4", [](Wave& w) { w.s[0] = w.v[4][std::countr_zero(w.exec) % kLanes]; });
  add("v_readlane_b32 s16, v4, s24", [](Wave& w) { w.s[0] = w.v[4][w.s[8] % kLanes]; });
  add("v_readlane_b32 s16, v4, 63", [](Wave& w) { w.s[0] = w.v[4][63]; });
  add("v_writelane_b32 v0, 9, m0", [](Wave& w) { w.v[0][w.m0 % kLanes] = 9; });
  add("v_writelane_b32 v0, -7, s24", [](Wave& w) { w.v[0][w.s[8] % kLanes] = -7; });
  add("v_writelane_b32 v0, s20, 33; v_writelane_b32 v0, s24, 2; v_readlane_b32 s16, v0, 33", [](Wave& w) {
    w.s[0] = w.v[0][33] = w.s[4];
    w.v[0][2] = w.s[8];
  });
  add("v_mov_b32 v0, s20; v_readlane_b32 s16, v0, 17", [](Wave& w) {
    forActiveLanes(w, [&](int lane) { w.v[0][lane] = w.s[4]; });
    w.s[0] = w.v[0][17];
  });
  add("v_writelane_b32 v0, s20, 5; v_mov_b32 v0, v4; v_readlane_b32 s16, v0, 5", [](Wave& w) {
    w.v[0][5] = w.s[4];
    forActiveLanes(w, [&](int lane) { w.v[0][lane] = w.v[4][lane]; });
    w.s[0] = w.v[0][5];
  });
  add("v_swap_b32 v0, v4",
      [](Wave& w) { forActiveLanes(w, [&](int lane) { std::swap(w.v[0][lane], w.v[4][lane]); }); });
}

void addCounts(Rows& rows) {
  rows.push_back(eachLane("v_mbcnt_lo_u32_b32 v0, v4, v8", [](const Wave& in, int lane) {
    return std::popcount(in.v[4][lane] & lowBits(lane)) + in.v[8][lane];
  }));
  rows.push_back(eachLane("v_mbcnt_hi_u32_b32 v0, v4, v8", [](const Wave& in, int lane) {
    return std::popcount(in.v[4][lane] & lowBits(lane) >> 32) + in.v[8][lane];
  }));
  rows.push_back(
      eachLane("v_mbcnt_lo_u32_b32 v0, -1, 0", [](const Wave&, int lane) { return std::min(lane, 32); }));
  rows.push_back(eachLane("v_mbcnt_hi_u32_b32 v0, -1, 3",
                          [](const Wave&, int lane) { return std::max(lane - 32, 0) + 3; }));
  rows.push_back(eachLane("v_mbcnt_lo_u32_b32 v0, -1, 0; v_mbcnt_hi_u32_b32 v0, -1, v0",
                          [](const Wave&, int lane) { return lane; }));
  rows.push_back(eachLane("v_mbcnt_lo_u32_b32 v0, exec_lo, 0; v_mbcnt_hi_u32_b32 v0, exec_hi, v0",
                          [](const Wave& in, int lane) { return std::popcount(in.exec & lowBits(lane)); }));
}

void addPermutations(Rows& rows) {
  for (const u32 offset : {0, 20}) {
    rows.push_back(
        eachLane(fmt::format("ds_bpermute_b32 v0, v4, v8 offset:{}", offset) + kWait,
                 [=](const Wave& in, int lane) { return fetch(in, (in.v[4][lane] + offset) / 4); }));
    // The highest of the lanes that send to one place wins.
    rows.push_back(eachLane(fmt::format("ds_permute_b32 v0, v4, v8 offset:{}", offset) + kWait,
                            [=](const Wave& in, int lane) {
                              u32 received = 0;
                              forActiveLanes(in, [&](int sender) {
                                if (static_cast<int>((in.v[4][sender] + offset) / 4 % kLanes) == lane)
                                  received = in.v[8][sender];
                              });
                              return received;
                            }));
  }
  for (const u32 pattern : {0x801b, 0x80e4, 0x8055, 0x041f, 0x401f, 0x7c1f, 0x0078, 0x0000, 0x2d36}) {
    rows.push_back(eachLane(
        fmt::format("ds_swizzle_b32 v0, v8 offset:{:#x}", pattern) + kWait, [=](const Wave& in, int lane) {
          if (bit(pattern, 15)) return fetch(in, (lane & ~3) | (pattern >> 2 * (lane % 4) & 3));
          return fetch(in, (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31));
        }));
  }
}

void addRegisterMoves(Rows& rows) {
  rows.push_back(eachLane("v_accvgpr_write_b32 a0, v4; v_accvgpr_mov_b32 a1, a0; v_accvgpr_read_b32 v0, a1",
                          [](const Wave& in, int lane) { return in.v[4][lane]; }));
  rows.push_back(eachLane("v_accvgpr_write_b32 a1, s20; v_accvgpr_read_b32 v0, a1",
                          [](const Wave& in, int) { return in.s[4]; }));

  // Indexing changes m0, which the rows put back.
  const auto indexed = [&](const char* text, void (*move)(Wave&, u32 index, int lane)) {
    rows.push_back(
        {fmt::format("s_mov_b32 s48, m0; s_set_gpr_idx_on s20, {}; s_set_gpr_idx_off; s_mov_b32 m0, s48",
                     text),
         [=](const Wave& in, Outcome out) {
           forActiveLanes(in, [&](int lane) { move(out.wave, in.s[4], lane); });
         },
         [](Case c) { c.wave.s[4] %= 8; }});
  };
  indexed("gpr_idx(SRC0); v_mov_b32 v0, v4",
          [](Wave& w, u32 i, int lane) { w.v[0][lane] = w.v[4 + i][lane]; });
  indexed("gpr_idx(DST); v_mov_b32 v1, v12",
          [](Wave& w, u32 i, int lane) { w.v[1 + i][lane] = w.v[12][lane]; });
  indexed("gpr_idx(SRC1); v_sub_u32 v0, v1, v4",
          [](Wave& w, u32 i, int lane) { w.v[0][lane] = w.v[1][lane] - w.v[4 + i][lane]; });
}

}  // namespace

void addLaneRows(Rows& rows) {
  addScalarMoves(rows);
  addCounts(rows);
  addPermutations(rows);
  addRegisterMoves(rows);
  addEveryDppForm(rows, {"v_sub_u32", kShort, [](u32 a, u32 b) { return a - b; }});
  addEveryDppForm(rows,
                  {"v_fmac_f64", kShort | kAccumulates, [](f64 a, f64 b, f64 c) { return fused(a, b, c); }});
}

}  // namespace wavetank::test
