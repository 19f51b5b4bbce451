// The memory instructions: number, name, {destination, data}, flags, the GPUs that have it.

#include "isa/opcode_table.h"

namespace wavetank::isa {
namespace {

using enum OperandType;

// These recur under the prefixes of several encodings.
constexpr Row kTransfers[] = {
    {16, "load_ubyte", {B32}, kToLds},
    {17, "load_sbyte", {B32}, kToLds},
    {18, "load_ushort", {B32}, kToLds},
    {19, "load_sshort", {B32}, kToLds},
    {20, "load_dword", {B32}, kToLds},
    {21, "load_dwordx2", {B64}},
    {22, "load_dwordx3", {B96}},
    {23, "load_dwordx4", {B128}},
    {24, "store_byte", {None, B32}},
    {25, "store_byte_d16_hi", {None, B32}, 0, kGfx9},
    {26, "store_short", {None, B32}},
    {27, "store_short_d16_hi", {None, B32}, 0, kGfx9},
    {28, "store_dword", {None, B32}},
    {29, "store_dwordx2", {None, B64}},
    {30, "store_dwordx3", {None, B96}},
    {31, "store_dwordx4", {None, B128}},
    {32, "load_ubyte_d16", {B32}, 0, kGfx9},
    {33, "load_ubyte_d16_hi", {B32}, 0, kGfx9},
    {34, "load_sbyte_d16", {B32}, 0, kGfx9},
    {35, "load_sbyte_d16_hi", {B32}, 0, kGfx9},
    {36, "load_short_d16", {B32}, 0, kGfx9},
    {37, "load_short_d16_hi", {B32}, 0, kGfx9},
};

// Before gfx942, a bit of the plain loads asks for this.
constexpr Row kLoadsToLds[] = {
    {38, "load_lds_ubyte", {B32}, kOnlyToLds},  {39, "load_lds_sbyte", {B32}, kOnlyToLds},
    {40, "load_lds_ushort", {B32}, kOnlyToLds}, {41, "load_lds_sshort", {B32}, kOnlyToLds},
    {42, "load_lds_dword", {B32}, kOnlyToLds},
};

constexpr Row kIntegerAtomics[] = {
    {64, "atomic_swap", {B32, B32}, kAtomic},        {65, "atomic_cmpswap", {B32, B64}, kAtomic},
    {66, "atomic_add", {B32, B32}, kAtomic},         {67, "atomic_sub", {B32, B32}, kAtomic},
    {68, "atomic_smin", {B32, B32}, kAtomic},        {69, "atomic_umin", {B32, B32}, kAtomic},
    {70, "atomic_smax", {B32, B32}, kAtomic},        {71, "atomic_umax", {B32, B32}, kAtomic},
    {72, "atomic_and", {B32, B32}, kAtomic},         {73, "atomic_or", {B32, B32}, kAtomic},
    {74, "atomic_xor", {B32, B32}, kAtomic},         {75, "atomic_inc", {B32, B32}, kAtomic},
    {76, "atomic_dec", {B32, B32}, kAtomic},         {96, "atomic_swap_x2", {B64, B64}, kAtomic},
    {97, "atomic_cmpswap_x2", {B64, B128}, kAtomic}, {98, "atomic_add_x2", {B64, B64}, kAtomic},
    {99, "atomic_sub_x2", {B64, B64}, kAtomic},      {100, "atomic_smin_x2", {B64, B64}, kAtomic},
    {101, "atomic_umin_x2", {B64, B64}, kAtomic},    {102, "atomic_smax_x2", {B64, B64}, kAtomic},
    {103, "atomic_umax_x2", {B64, B64}, kAtomic},    {104, "atomic_and_x2", {B64, B64}, kAtomic},
    {105, "atomic_or_x2", {B64, B64}, kAtomic},      {106, "atomic_xor_x2", {B64, B64}, kAtomic},
    {107, "atomic_inc_x2", {B64, B64}, kAtomic},     {108, "atomic_dec_x2", {B64, B64}, kAtomic},
};

constexpr Row kFloatAtomics[] = {
    {77, "atomic_add_f32", {B32, B32}, kAtomic, kMatrix},
    {78, "atomic_pk_add_f16", {B32, B32}, kAtomic, kMatrix},
};

constexpr Row kDoubleAtomics[] = {
    {79, "atomic_add_f64", {B64, B64}, kAtomic, kCdna2},
    {80, "atomic_min_f64", {B64, B64}, kAtomic, kCdna2},
    {81, "atomic_max_f64", {B64, B64}, kAtomic, kCdna2},
};

constexpr Row kSmem[] = {
    {0, "s_load_dword", {B32}},
    {1, "s_load_dwordx2", {B64}},
    {2, "s_load_dwordx4", {B128}},
    {3, "s_load_dwordx8", {B256}},
    {4, "s_load_dwordx16", {B512}},
    {5, "s_scratch_load_dword", {B32}, 0, kGfx9},
    {6, "s_scratch_load_dwordx2", {B64}, 0, kGfx9},
    {7, "s_scratch_load_dwordx4", {B128}, 0, kGfx9},
    {8, "s_buffer_load_dword", {B32}, kBuffer},
    {9, "s_buffer_load_dwordx2", {B64}, kBuffer},
    {10, "s_buffer_load_dwordx4", {B128}, kBuffer},
    {11, "s_buffer_load_dwordx8", {B256}, kBuffer},
    {12, "s_buffer_load_dwordx16", {B512}, kBuffer},
    {16, "s_store_dword", {None, B32}},
    {17, "s_store_dwordx2", {None, B64}},
    {18, "s_store_dwordx4", {None, B128}},
    {21, "s_scratch_store_dword", {None, B32}, 0, kGfx9},
    {22, "s_scratch_store_dwordx2", {None, B64}, 0, kGfx9},
    {23, "s_scratch_store_dwordx4", {None, B128}, 0, kGfx9},
    {24, "s_buffer_store_dword", {None, B32}, kBuffer},
    {25, "s_buffer_store_dwordx2", {None, B64}, kBuffer},
    {26, "s_buffer_store_dwordx4", {None, B128}, kBuffer},
    {32, "s_dcache_inv", {}, kNoAddress},
    {33, "s_dcache_wb", {}, kNoAddress},
    {34, "s_dcache_inv_vol", {}, kNoAddress},
    {35, "s_dcache_wb_vol", {}, kNoAddress},
    {36, "s_memtime", {B64}, kNoAddress},
    {37, "s_memrealtime", {B64}, kNoAddress},
    {38, "s_atc_probe", {None, Count}},
    {39, "s_atc_probe_buffer", {None, Count}, kBuffer},
    {40, "s_dcache_discard", {}, 0, kGfx9},
    {41, "s_dcache_discard_x2", {}, 0, kGfx9},
};

constexpr Row kDs[] = {
    {0, "ds_add_u32", {None, B32}},
    {1, "ds_sub_u32", {None, B32}},
    {2, "ds_rsub_u32", {None, B32}},
    {3, "ds_inc_u32", {None, B32}},
    {4, "ds_dec_u32", {None, B32}},
    {5, "ds_min_i32", {None, B32}},
    {6, "ds_max_i32", {None, B32}},
    {7, "ds_min_u32", {None, B32}},
    {8, "ds_max_u32", {None, B32}},
    {9, "ds_and_b32", {None, B32}},
    {10, "ds_or_b32", {None, B32}},
    {11, "ds_xor_b32", {None, B32}},
    {12, "ds_mskor_b32", {None, B32, B32}},
    {13, "ds_write_b32", {None, B32}},
    {14, "ds_write2_b32", {None, B32, B32}, kTwoOffsets},
    {15, "ds_write2st64_b32", {None, B32, B32}, kTwoOffsets},
    {16, "ds_cmpst_b32", {None, B32, B32}},
    {17, "ds_cmpst_f32", {None, B32, B32}},
    {18, "ds_min_f32", {None, B32}},
    {19, "ds_max_f32", {None, B32}},
    {20, "ds_nop", {}, kNoAddress},
    {21, "ds_add_f32", {None, B32}},
    {23, "ds_pk_add_f16", {None, B32}, 0, kCdna3},
    {24, "ds_pk_add_bf16", {None, B32}, 0, kCdna3},
    {29, "ds_write_addtid_b32", {None, B32}, kNoAddress, kGfx9},
    {30, "ds_write_b8", {None, B32}},
    {31, "ds_write_b16", {None, B32}},
    {32, "ds_add_rtn_u32", {B32, B32}},
    {33, "ds_sub_rtn_u32", {B32, B32}},
    {34, "ds_rsub_rtn_u32", {B32, B32}},
    {35, "ds_inc_rtn_u32", {B32, B32}},
    {36, "ds_dec_rtn_u32", {B32, B32}},
    {37, "ds_min_rtn_i32", {B32, B32}},
    {38, "ds_max_rtn_i32", {B32, B32}},
    {39, "ds_min_rtn_u32", {B32, B32}},
    {40, "ds_max_rtn_u32", {B32, B32}},
    {41, "ds_and_rtn_b32", {B32, B32}},
    {42, "ds_or_rtn_b32", {B32, B32}},
    {43, "ds_xor_rtn_b32", {B32, B32}},
    {44, "ds_mskor_rtn_b32", {B32, B32, B32}},
    {45, "ds_wrxchg_rtn_b32", {B32, B32}},
    {46, "ds_wrxchg2_rtn_b32", {B64, B32, B32}, kTwoOffsets},
    {47, "ds_wrxchg2st64_rtn_b32", {B64, B32, B32}, kTwoOffsets},
    {48, "ds_cmpst_rtn_b32", {B32, B32, B32}},
    {49, "ds_cmpst_rtn_f32", {B32, B32, B32}},
    {50, "ds_min_rtn_f32", {B32, B32}},
    {51, "ds_max_rtn_f32", {B32, B32}},
    {52, "ds_wrap_rtn_b32", {B32, B32, B32}},
    {53, "ds_add_rtn_f32", {B32, B32}},
    {54, "ds_read_b32", {B32}},
    {55, "ds_read2_b32", {B64}, kTwoOffsets},
    {56, "ds_read2st64_b32", {B64}, kTwoOffsets},
    {57, "ds_read_i8", {B32}},
    {58, "ds_read_u8", {B32}},
    {59, "ds_read_i16", {B32}},
    {60, "ds_read_u16", {B32}},
    {61, "ds_swizzle_b32", {B32}, kSwizzle},
    {62, "ds_permute_b32", {B32, B32}},
    {63, "ds_bpermute_b32", {B32, B32}},
    {64, "ds_add_u64", {None, B64}},
    {65, "ds_sub_u64", {None, B64}},
    {66, "ds_rsub_u64", {None, B64}},
    {67, "ds_inc_u64", {None, B64}},
    {68, "ds_dec_u64", {None, B64}},
    {69, "ds_min_i64", {None, B64}},
    {70, "ds_max_i64", {None, B64}},
    {71, "ds_min_u64", {None, B64}},
    {72, "ds_max_u64", {None, B64}},
    {73, "ds_and_b64", {None, B64}},
    {74, "ds_or_b64", {None, B64}},
    {75, "ds_xor_b64", {None, B64}},
    {76, "ds_mskor_b64", {None, B64, B64}},
    {77, "ds_write_b64", {None, B64}},
    {78, "ds_write2_b64", {None, B64, B64}, kTwoOffsets},
    {79, "ds_write2st64_b64", {None, B64, B64}, kTwoOffsets},
    {80, "ds_cmpst_b64", {None, B64, B64}},
    {81, "ds_cmpst_f64", {None, B64, B64}},
    {82, "ds_min_f64", {None, B64}},
    {83, "ds_max_f64", {None, B64}},
    {84, "ds_write_b8_d16_hi", {None, B32}, 0, kGfx9},
    {85, "ds_write_b16_d16_hi", {None, B32}, 0, kGfx9},
    {86, "ds_read_u8_d16", {B32}, 0, kGfx9},
    {87, "ds_read_u8_d16_hi", {B32}, 0, kGfx9},
    {88, "ds_read_i8_d16", {B32}, 0, kGfx9},
    {89, "ds_read_i8_d16_hi", {B32}, 0, kGfx9},
    {90, "ds_read_u16_d16", {B32}, 0, kGfx9},
    {91, "ds_read_u16_d16_hi", {B32}, 0, kGfx9},
    {92, "ds_add_f64", {None, B64}, 0, kCdna2},
    {96, "ds_add_rtn_u64", {B64, B64}},
    {97, "ds_sub_rtn_u64", {B64, B64}},
    {98, "ds_rsub_rtn_u64", {B64, B64}},
    {99, "ds_inc_rtn_u64", {B64, B64}},
    {100, "ds_dec_rtn_u64", {B64, B64}},
    {101, "ds_min_rtn_i64", {B64, B64}},
    {102, "ds_max_rtn_i64", {B64, B64}},
    {103, "ds_min_rtn_u64", {B64, B64}},
    {104, "ds_max_rtn_u64", {B64, B64}},
    {105, "ds_and_rtn_b64", {B64, B64}},
    {106, "ds_or_rtn_b64", {B64, B64}},
    {107, "ds_xor_rtn_b64", {B64, B64}},
    {108, "ds_mskor_rtn_b64", {B64, B64, B64}},
    {109, "ds_wrxchg_rtn_b64", {B64, B64}},
    {110, "ds_wrxchg2_rtn_b64", {B128, B64, B64}, kTwoOffsets},
    {111, "ds_wrxchg2st64_rtn_b64", {B128, B64, B64}, kTwoOffsets},
    {112, "ds_cmpst_rtn_b64", {B64, B64, B64}},
    {113, "ds_cmpst_rtn_f64", {B64, B64, B64}},
    {114, "ds_min_rtn_f64", {B64, B64}},
    {115, "ds_max_rtn_f64", {B64, B64}},
    {118, "ds_read_b64", {B64}},
    {119, "ds_read2_b64", {B128}, kTwoOffsets},
    {120, "ds_read2st64_b64", {B128}, kTwoOffsets},
    {124, "ds_add_rtn_f64", {B64, B64}, 0, kCdna2},
    {126, "ds_condxchg32_rtn_b64", {B64, B64}},
    {152, "ds_gws_sema_release_all", {}, kNameOnly},
    {153, "ds_gws_init", {}, kNameOnly},
    {154, "ds_gws_sema_v", {}, kNameOnly},
    {155, "ds_gws_sema_br", {}, kNameOnly},
    {156, "ds_gws_sema_p", {}, kNameOnly},
    {157, "ds_gws_barrier", {}},
    {182, "ds_read_addtid_b32", {B32}, kNoAddress, kGfx9},
    {183, "ds_pk_add_rtn_f16", {B32, B32}, 0, kCdna3},
    {184, "ds_pk_add_rtn_bf16", {B32, B32}, 0, kCdna3},
    {189, "ds_consume", {B32}, kNoAddress},
    {190, "ds_append", {B32}, kNoAddress},
    {222, "ds_write_b96", {None, B96}},
    {223, "ds_write_b128", {None, B128}},
    {254, "ds_read_b96", {B96}},
    {255, "ds_read_b128", {B128}},
};

constexpr Row kMubuf[] = {
    {0, "buffer_load_format_x", {B32}, kToLds},
    {1, "buffer_load_format_xy", {B64}},
    {2, "buffer_load_format_xyz", {B96}},
    {3, "buffer_load_format_xyzw", {B128}},
    {38, "buffer_load_format_d16_hi_x", {}, kNameOnly, kGfx9},
    {39, "buffer_store_format_d16_hi_x", {}, kNameOnly, kGfx9},
    {40, "buffer_wbl2", {}, kNoAddress, kCdna2},
    {41, "buffer_invl2", {}, kNoAddress, kGfx90a},
    {41, "buffer_inv", {}, kNoAddress, kCdna3},
    {61, "buffer_store_lds_dword", {}, kNameOnly},
    {62, "buffer_wbinvl1", {}, kNoAddress},
    {63, "buffer_wbinvl1_vol", {}, kNoAddress},
};

void addScalarAtomics(OpcodeTable& table) {
  constexpr uint16_t kPointerFormDistance = 64;
  for (Row row : kIntegerAtomics) {
    row.gpus = kGfx9;
    table.add(Encoding::Smem, {row.number, row.name, row.types, row.flags | kBuffer, row.gpus}, "s_buffer_");
    row.number += kPointerFormDistance;
    table.add(Encoding::Smem, row, "s_");
  }
}

void addVectorAccesses(OpcodeTable& table, Encoding encoding, std::string_view prefix, GpuSet gpus) {
  table.add(encoding, kTransfers, prefix, gpus);
  if (encoding == Encoding::Global || encoding == Encoding::Scratch)
    table.add(encoding, kLoadsToLds, prefix, kCdna3);
  if (encoding == Encoding::Scratch) return;
  table.add(encoding, kIntegerAtomics, prefix, gpus);
  table.add(encoding, kDoubleAtomics, prefix);
  table.add(encoding, kFloatAtomics, prefix, encoding == Encoding::Flat ? kCdna3 : gpus);
  if (encoding != Encoding::Mubuf)
    table.add(encoding, {82, "atomic_pk_add_bf16", {B32, B32}, kAtomic, kCdna3}, prefix);
}

}  // namespace

void addMemoryOpcodes(OpcodeTable& table) {
  table.add(Encoding::Smem, kSmem);
  addScalarAtomics(table);
  table.add(Encoding::Ds, kDs);
  addVectorAccesses(table, Encoding::Flat, "flat_", kEveryGpu);
  addVectorAccesses(table, Encoding::Global, "global_", kGfx9);
  addVectorAccesses(table, Encoding::Scratch, "scratch_", kGfx9);
  addVectorAccesses(table, Encoding::Mubuf, "buffer_", kEveryGpu);
  table.add(Encoding::Mubuf, kMubuf);
}

}  // namespace wavetank::isa
