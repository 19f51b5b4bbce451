// Loads and stores of every width, in every address space.

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "instructions/assembly/addressing.h"

namespace wavetank::test {
namespace {

enum class Half : u8 { Neither, Low, High };

struct Transfer {
  const char* name;       // in global, flat, scratch and buffer instructions
  const char* localName;  // in ds instructions
  int bytes;
  bool isSigned = false;
  Half half = Half::Neither;
};

constexpr Transfer kLoads[] = {
    {"load_ubyte", "read_u8", 1},
    {"load_sbyte", "read_i8", 1, true},
    {"load_ushort", "read_u16", 2},
    {"load_sshort", "read_i16", 2, true},
    {"load_dword", "read_b32", 4},
    {"load_dwordx2", "read_b64", 8},
    {"load_dwordx3", "read_b96", 12},
    {"load_dwordx4", "read_b128", 16},
    {"load_ubyte_d16", "read_u8_d16", 1, false, Half::Low},
    {"load_ubyte_d16_hi", "read_u8_d16_hi", 1, false, Half::High},
    {"load_sbyte_d16", "read_i8_d16", 1, true, Half::Low},
    {"load_sbyte_d16_hi", "read_i8_d16_hi", 1, true, Half::High},
    {"load_short_d16", "read_u16_d16", 2, false, Half::Low},
    {"load_short_d16_hi", "read_u16_d16_hi", 2, false, Half::High},
};

constexpr Transfer kStores[] = {
    {"store_byte", "write_b8", 1},
    {"store_short", "write_b16", 2},
    {"store_dword", "write_b32", 4},
    {"store_dwordx2", "write_b64", 8},
    {"store_dwordx3", "write_b96", 12},
    {"store_dwordx4", "write_b128", 16},
    {"store_byte_d16_hi", "write_b8_d16_hi", 1, false, Half::High},
    {"store_short_d16_hi", "write_b16_d16_hi", 2, false, Half::High},
};

void loadWords(Wave& wave, int number, int lane, const u8* from, int bytes) {
  for (int at = 0; at < bytes; at += 4) std::memcpy(&wave.v[number + at / 4][lane], from + at, 4);
}

void storeBytes(u8* to, const Wave& wave, int number, int lane, int bytes, int firstByte = 0) {
  for (int at = 0; at < bytes; ++at) to[at] = wave.v[number + at / 4][lane] >> 8 * (firstByte + at % 4);
}

// With SRAM ECC on, a d16 load zeroes the register's other half.
void load(const Transfer& transfer, const u8* from, int lane, Outcome out) {
  if (transfer.bytes >= 4) return loadWords(out.wave, 0, lane, from, transfer.bytes);
  u64 value = 0;
  std::memcpy(&value, from, transfer.bytes);
  if (transfer.isSigned) value = signExtend(value, 8 * transfer.bytes);
  out.wave.v[0][lane] = transfer.half == Half::High  ? value << 16
                        : transfer.half == Half::Low ? value & 0xffff
                                                     : value;
}

Row transferRow(const Addressing& addressing, const Transfer& transfer, bool isLoad) {
  const std::string name = addressing.prefix == "ds_" ? transfer.localName : transfer.name;
  const std::string registers = registerName('v', isLoad ? 0 : 8, 8 * transfer.bytes);
  Row row{addressing.text(name, isLoad ? registers : "", isLoad ? "" : registers)};
  row.usesMemory = true;
  row.waves = 40;
  row.prepare = [=](Case c) {
    const bool mayMisalign =
        addressing.windows == 1 << kGlobal && addressing.prefix == "global_" && c.index % 3 == 0;
    const u32 natural = addressing.prefix == "ds_" && transfer.bytes > 4 ? (transfer.bytes > 8 ? 16 : 8)
                                                                         : std::min(transfer.bytes, 4);
    chooseAddresses(c, addressing, transfer.bytes, mayMisalign ? 1 : natural,
                    isLoad ? Sharing::Often : Sharing::Never);
  };
  row.reference = [=](const Wave& in, Outcome out) {
    forActiveLanes(in, [&](int lane) {
      constexpr u8 kZeros[16] = {};
      u8* const bytes = addressing.locate(in, out.memory, lane);
      if (isLoad) load(transfer, bytes ? bytes : kZeros, lane, out);
      if (!isLoad && bytes)
        storeBytes(bytes, in, 8, lane, transfer.bytes, transfer.half == Half::High ? 2 : 0);
    });
  };
  return row;
}

// Two elements, at offsets counted in elements or, for st64, in 64 of them. The result overwrites the
// address.
void addLocalPairs(Rows& rows, int bytes, bool st64) {
  const int unit = st64 ? 64 * bytes : bytes;
  const int first = st64 ? 3 : 200;
  const int second = 1;
  const std::string data = registerName('v', 8, 8 * bytes) + ", " + registerName('v', 12, 8 * bytes);
  const auto text = [&](const char* operation, const char* suffix, const std::string& operands) {
    return fmt::format("ds_{}2{}{}_b{} {} offset0:{} offset1:{}", operation, st64 ? "st64" : "", suffix,
                       8 * bytes, operands, first, second);
  };
  const auto prepare = [=](Case c) {
    for (int lane = 0; lane < kLanes; ++lane) c.wave.v[0][lane] = (lane ^ c.index) * bytes;
  };
  const auto eachElement = [=](auto transfer) {
    return [=](const Wave& in, Outcome out) {
      forActiveLanes(in, [&](int lane) {
        transfer(in, out, lane, 0, out.memory.local + in.v[0][lane] + first * unit);
        transfer(in, out, lane, 1, out.memory.local + in.v[0][lane] + second * unit);
      });
    };
  };
  rows.push_back(memoryRow(text("read", "", registerName('v', 0, 16 * bytes) + ", v0"),
                           eachElement([=](const Wave&, Outcome out, int lane, int element, u8* at) {
                             loadWords(out.wave, element * bytes / 4, lane, at, bytes);
                           }),
                           prepare));
  rows.push_back(memoryRow(text("write", "", "v0, " + data),
                           eachElement([=](const Wave& in, Outcome, int lane, int element, u8* at) {
                             storeBytes(at, in, 8 + 4 * element, lane, bytes);
                           }),
                           prepare));
  rows.push_back(memoryRow(text("wrxchg", "_rtn", registerName('v', 4, 16 * bytes) + ", v0, " + data),
                           eachElement([=](const Wave& in, Outcome out, int lane, int element, u8* at) {
                             loadWords(out.wave, 4 + element * bytes / 4, lane, at, bytes);
                             storeBytes(at, in, 8 + 4 * element, lane, bytes);
                           }),
                           prepare));
}

// These take their address from m0.
void addLocalRowsWithoutAddress(Rows& rows) {
  const auto add = [&](const char* text, const decltype(Row::reference)& reference) {
    rows.push_back(memoryRow(text, reference, [](Case c) { c.wave.m0 &= 0x3fc; }));
  };
  add("ds_read_addtid_b32 v0 offset:16", [](const Wave& in, Outcome out) {
    forActiveLanes(
        in, [&](int lane) { loadWords(out.wave, 0, lane, &out.memory.local[in.m0 + 16 + 4 * lane], 4); });
  });
  add("ds_write_addtid_b32 v8 offset:16", [](const Wave& in, Outcome out) {
    forActiveLanes(in,
                   [&](int lane) { storeBytes(&out.memory.local[in.m0 + 16 + 4 * lane], in, 8, lane, 4); });
  });
  for (const int step : {1, -1}) {
    add(step > 0 ? "ds_append v0 offset:16" : "ds_consume v0 offset:16", [=](const Wave& in, Outcome out) {
      u8* const counter = &out.memory.local[in.m0 + 16];
      u32 value = 0;
      std::memcpy(&value, counter, sizeof value);
      forActiveLanes(in, [&](int lane) { out.wave.v[0][lane] = value; });
      value += step * std::popcount(in.exec);
      std::memcpy(counter, &value, sizeof value);
    });
  }
}

void addScalarLoads(Rows& rows) {
  const std::string descriptor =
      "s_mov_b64 s[48:49], s[36:37]; s_movk_i32 s50, 4096; s_mov_b32 s51, 0x20000; ";
  for (const int words : {1, 2, 4, 8, 16}) {
    const std::string load = fmt::format("load_dword{} {}, ", words > 1 ? fmt::format("x{}", words) : "",
                                         registerName('s', 16, 32 * words));
    const auto add = [&](const std::string& text, u32 constant, bool addsRegister) {
      rows.push_back(memoryRow(
          text,
          [=](const Wave& in, Outcome out) {
            std::memcpy(out.wave.s, out.memory.global + constant + (addsRegister ? in.s[4] : 0),
                        sizeof(u32) * words);
          },
          [](Case c) { c.wave.s[4] &= 0x7fc; }));
    };
    add("s_" + load + "s[36:37], 0x104", 0x104, false);
    add("s_" + load + "s[36:37], s20", 0, true);
    add("s_" + load + "s[36:37], s20 offset:0x24", 0x24, true);
    add(fmt::format("{}s_buffer_{}s[48:51], s20", descriptor, load), 0, true);
  }
}

// Addresses with no vector part, or with several parts.
void addOtherModes(Rows& rows) {
  const auto add = [&](const std::string& text, const u8* (*locate)(const Wave&, const Memory&, int)) {
    rows.push_back(memoryRow(
        text,
        [=](const Wave& in, Outcome out) {
          forActiveLanes(in,
                         [&](int lane) { loadWords(out.wave, 0, lane, locate(in, out.memory, lane), 4); });
        },
        [](Case c) {
          c.wave.s[4] &= 0xfc;
          for (int lane = 0; lane < kLanes; ++lane)
            writeVector(c.wave, 4, lane, 64, c.random.next() & 0x0c0000003c);
        }));
  };
  const std::string raw = "s_mov_b64 s[48:49], s[36:37]; s_movk_i32 s50, 4096; s_mov_b32 s51, 0x20000; ";
  add(raw + "buffer_load_dword v0, off, s[48:51], s20 offset:12",
      [](const Wave& in, const Memory& m, int) { return m.global + in.s[4] + 12; });
  add(raw + "buffer_load_dword v0, v4, s[48:51], s20 offen offset:2048 glc slc",
      [](const Wave& in, const Memory& m, int lane) { return m.global + in.s[4] + in.v[4][lane] + 2048; });
  static constexpr u8 kZeros[4] = {};
  add(raw +
          "v_mov_b32 v16, -1; buffer_load_dwordx2 v[16:17], v16, s[48:51], 0 offen; s_waitcnt vmcnt(0); "
          "v_mov_b32 v0, v17",
      [](const Wave&, const Memory&, int) { return +kZeros; });
  add(raw + "s_movk_i32 s50, 160; buffer_load_dword v0, v4, s[48:51], s20 offen",
      [](const Wave& in, const Memory& m, int lane) {
        return in.s[4] + in.v[4][lane] < 160 ? m.global + in.s[4] + in.v[4][lane] : kZeros;
      });
  add(raw + "s_bitset1_b32 s49, 20; buffer_load_dword v0, v[4:5], s[48:51], 0 idxen offen",
      [](const Wave& in, const Memory& m, int lane) {
        return m.global + size_t{16} * in.v[4][lane] + in.v[5][lane];
      });
  add("scratch_load_dword v0, off, s40 offset:12",
      [](const Wave&, const Memory& m, int lane) { return m.scratch[lane] + 12; });
  add("v_mov_b32 v16, s40; v_mov_b32 v17, s41; flat_load_dword v0, v[16:17] offset:20",
      [](const Wave&, const Memory& m, int lane) { return m.scratch[lane] + 20; });
  add("v_mov_b32 v16, s38; v_mov_b32 v17, s39; flat_load_dword v0, v[16:17] offset:4092",
      [](const Wave&, const Memory& m, int) { return m.local + 4092; });
  add("global_load_dword a0, v4, s[36:37]; s_waitcnt vmcnt(0); v_accvgpr_read_b32 v0, a0",
      [](const Wave& in, const Memory& m, int lane) { return m.global + in.v[4][lane]; });
  add("ds_read_b32 a1, v4; s_waitcnt lgkmcnt(0); v_accvgpr_read_b32 v0, a1",
      [](const Wave& in, const Memory& m, int lane) { return m.local + in.v[4][lane]; });
}

}  // namespace

void addMemoryRows(Rows& rows) {
  for (const auto& space : {globalAddressings(),
                            flatAddressings(1 << kGlobal | 1 << kLocal | 1 << kScratch),
                            scratchAddressings(),
                            bufferAddressings(),
                            {localAddressing()}}) {
    for (const Addressing& addressing : space) {
      for (const Transfer& transfer : kLoads) rows.push_back(transferRow(addressing, transfer, true));
      for (const Transfer& transfer : kStores) rows.push_back(transferRow(addressing, transfer, false));
    }
  }
  for (const int bytes : {4, 8}) {
    for (const bool st64 : {false, true}) addLocalPairs(rows, bytes, st64);
  }
  addLocalRowsWithoutAddress(rows);
  addScalarLoads(rows);
  addOtherModes(rows);
}

}  // namespace wavetank::test
