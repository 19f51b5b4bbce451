// Instructions for images and other graphics work. None can run, so only their names are known.

#include <string>

#include "isa/opcode_table.h"

namespace wavetank::isa {
namespace {

// MTBUF has these too.
constexpr Row kFormattedTransfers[] = {
    {0, "buffer_load_format_x", {}, kNameOnly},         {1, "buffer_load_format_xy", {}, kNameOnly},
    {2, "buffer_load_format_xyz", {}, kNameOnly},       {3, "buffer_load_format_xyzw", {}, kNameOnly},
    {4, "buffer_store_format_x", {}, kNameOnly},        {5, "buffer_store_format_xy", {}, kNameOnly},
    {6, "buffer_store_format_xyz", {}, kNameOnly},      {7, "buffer_store_format_xyzw", {}, kNameOnly},
    {8, "buffer_load_format_d16_x", {}, kNameOnly},     {9, "buffer_load_format_d16_xy", {}, kNameOnly},
    {10, "buffer_load_format_d16_xyz", {}, kNameOnly},  {11, "buffer_load_format_d16_xyzw", {}, kNameOnly},
    {12, "buffer_store_format_d16_x", {}, kNameOnly},   {13, "buffer_store_format_d16_xy", {}, kNameOnly},
    {14, "buffer_store_format_d16_xyz", {}, kNameOnly}, {15, "buffer_store_format_d16_xyzw", {}, kNameOnly},
};

constexpr Row kMimg[] = {
    {0, "image_load", {}, kNameOnly},
    {1, "image_load_mip", {}, kNameOnly},
    {2, "image_load_pck", {}, kNameOnly},
    {3, "image_load_pck_sgn", {}, kNameOnly},
    {4, "image_load_mip_pck", {}, kNameOnly},
    {5, "image_load_mip_pck_sgn", {}, kNameOnly},
    {8, "image_store", {}, kNameOnly},
    {9, "image_store_mip", {}, kNameOnly},
    {10, "image_store_pck", {}, kNameOnly},
    {11, "image_store_mip_pck", {}, kNameOnly},
    {14, "image_get_resinfo", {}, kNameOnly},
    {16, "image_atomic_swap", {}, kNameOnly},
    {17, "image_atomic_cmpswap", {}, kNameOnly},
    {18, "image_atomic_add", {}, kNameOnly},
    {19, "image_atomic_sub", {}, kNameOnly},
    {20, "image_atomic_smin", {}, kNameOnly},
    {21, "image_atomic_umin", {}, kNameOnly},
    {22, "image_atomic_smax", {}, kNameOnly},
    {23, "image_atomic_umax", {}, kNameOnly},
    {24, "image_atomic_and", {}, kNameOnly},
    {25, "image_atomic_or", {}, kNameOnly},
    {26, "image_atomic_xor", {}, kNameOnly},
    {27, "image_atomic_inc", {}, kNameOnly},
    {28, "image_atomic_dec", {}, kNameOnly},
    {32, "image_sample", {}, kNameOnly},
    {66, "image_gather4h", {}, kNameOnly, kGraphics& kGfx9},
    {96, "image_get_lod", {}, kNameOnly, kGraphics},
};

// The names go on with 32, and 64 numbers later with 64.
constexpr Row kBetweenAddresses[] = {
    {128, "ds_add_src2_u"},   {129, "ds_sub_src2_u"}, {130, "ds_rsub_src2_u"}, {131, "ds_inc_src2_u"},
    {132, "ds_dec_src2_u"},   {133, "ds_min_src2_i"}, {134, "ds_max_src2_i"},  {135, "ds_min_src2_u"},
    {136, "ds_max_src2_u"},   {137, "ds_and_src2_b"}, {138, "ds_or_src2_b"},   {139, "ds_xor_src2_b"},
    {141, "ds_write_src2_b"}, {146, "ds_min_src2_f"}, {147, "ds_max_src2_f"},
};

void addName(OpcodeTable& table, Encoding encoding, uint32_t number, const std::string& name) {
  table.add(encoding, {static_cast<uint16_t>(number), name, {}, kNameOnly, kGraphics});
}

std::string suffixIf(uint32_t bit, const char* suffix) { return bit != 0 ? suffix : ""; }

// A number's low bits choose the level of detail, and the next two add a comparison and an offset.
void addSampling(OpcodeTable& table) {
  constexpr std::string_view kDetails[] = {"", "_cl", "_d", "_d_cl", "_l", "_b", "_b_cl", "_lz"};
  for (uint32_t i = 0; i < 32; ++i) {
    const std::string_view detail = kDetails[i % 8];
    const std::string variant = suffixIf(i & 8, "_c").append(detail) + suffixIf(i & 16, "_o");
    if (i != 0) addName(table, Encoding::Mimg, 32 + i, "image_sample" + variant);
    if (!detail.starts_with("_d")) addName(table, Encoding::Mimg, 64 + i, "image_gather4" + variant);
  }
  for (uint32_t i = 0; i < 8; ++i) {
    addName(table, Encoding::Mimg, 104 + i,
            "image_sample" + suffixIf(i & 2, "_c") + "_cd" + suffixIf(i & 1, "_cl") + suffixIf(i & 4, "_o"));
  }
}

}  // namespace

void addGraphicsOpcodes(OpcodeTable& table) {
  table.add(Encoding::Mubuf, std::span(kFormattedTransfers).subspan(4));  // the plain loads can run
  table.add(Encoding::Mtbuf, kFormattedTransfers, "t");
  table.add(Encoding::Mimg, kMimg, "", ~kCdna3);
  addSampling(table);
  for (const Row& row : kBetweenAddresses) {
    addName(table, Encoding::Ds, row.number, std::string(row.name) + "32");
    addName(table, Encoding::Ds, row.number + 64, std::string(row.name) + "64");
  }
  addName(table, Encoding::Ds, 149, "ds_add_src2_f32");
  addName(table, Encoding::Ds, 191, "ds_ordered_count");
}

}  // namespace wavetank::isa
