// The matrix cores' instructions. A row's shape gives its name and its operands.

#include <fmt/core.h>

#include "isa/opcode_table.h"

namespace wavetank::isa {
namespace {

using enum Element;

struct MatrixRow {
  uint16_t number;
  MatrixShape shape;
  GpuSet gpus;
};

constexpr GpuSet kUpToCdna2 = kMatrix & ~kCdna3;

// number, {size, depth, blocks, A's element, B's element}, the GPUs that have it
constexpr MatrixRow kDense[] = {
    {62, {16, 8, 1, Xf32, Xf32}, kCdna3},      {63, {32, 4, 1, Xf32, Xf32}, kCdna3},
    {64, {32, 1, 2, F32, F32}, kMatrix},       {65, {16, 1, 4, F32, F32}, kMatrix},
    {66, {4, 1, 16, F32, F32}, kMatrix},       {68, {32, 2, 1, F32, F32}, kMatrix},
    {69, {16, 4, 1, F32, F32}, kMatrix},       {72, {32, 4, 2, F16, F16}, kMatrix},
    {73, {16, 4, 4, F16, F16}, kMatrix},       {74, {4, 4, 16, F16, F16}, kMatrix},
    {76, {32, 8, 1, F16, F16}, kMatrix},       {77, {16, 16, 1, F16, F16}, kMatrix},
    {80, {32, 4, 2, I8, I8}, kMatrix},         {81, {16, 4, 4, I8, I8}, kMatrix},
    {82, {4, 4, 16, I8, I8}, kMatrix},         {84, {32, 8, 1, I8, I8}, kUpToCdna2},
    {85, {16, 16, 1, I8, I8}, kUpToCdna2},     {86, {32, 16, 1, I8, I8}, kCdna3},
    {87, {16, 32, 1, I8, I8}, kCdna3},         {93, {32, 4, 2, Bf16, Bf16}, kCdna3},
    {94, {16, 4, 4, Bf16, Bf16}, kCdna3},      {95, {4, 4, 16, Bf16, Bf16}, kCdna3},
    {96, {32, 8, 1, Bf16, Bf16}, kCdna3},      {97, {16, 16, 1, Bf16, Bf16}, kCdna3},
    {99, {32, 4, 2, Bf16, Bf16}, kGfx90a},     {100, {16, 4, 4, Bf16, Bf16}, kGfx90a},
    {101, {4, 4, 16, Bf16, Bf16}, kGfx90a},    {102, {32, 8, 1, Bf16, Bf16}, kGfx90a},
    {103, {16, 16, 1, Bf16, Bf16}, kGfx90a},   {104, {32, 2, 2, Bf16, Bf16}, kUpToCdna2},
    {105, {16, 2, 4, Bf16, Bf16}, kUpToCdna2}, {107, {4, 2, 16, Bf16, Bf16}, kUpToCdna2},
    {108, {32, 4, 1, Bf16, Bf16}, kUpToCdna2}, {109, {16, 8, 1, Bf16, Bf16}, kUpToCdna2},
    {110, {16, 4, 1, F64, F64}, kCdna2},       {111, {4, 4, 4, F64, F64}, kCdna2},
    {112, {16, 32, 1, Bf8, Bf8}, kCdna3},      {113, {16, 32, 1, Bf8, Fp8}, kCdna3},
    {114, {16, 32, 1, Fp8, Bf8}, kCdna3},      {115, {16, 32, 1, Fp8, Fp8}, kCdna3},
    {116, {32, 16, 1, Bf8, Bf8}, kCdna3},      {117, {32, 16, 1, Bf8, Fp8}, kCdna3},
    {118, {32, 16, 1, Fp8, Bf8}, kCdna3},      {119, {32, 16, 1, Fp8, Fp8}, kCdna3},
};

constexpr MatrixRow kSparse[] = {
    {98, {16, 32, 1, F16, F16}, kCdna3},    {100, {32, 16, 1, F16, F16}, kCdna3},
    {102, {16, 32, 1, Bf16, Bf16}, kCdna3}, {104, {32, 16, 1, Bf16, Bf16}, kCdna3},
    {106, {16, 64, 1, I8, I8}, kCdna3},     {108, {32, 32, 1, I8, I8}, kCdna3},
    {120, {16, 64, 1, Bf8, Bf8}, kCdna3},   {121, {16, 64, 1, Bf8, Fp8}, kCdna3},
    {122, {16, 64, 1, Fp8, Bf8}, kCdna3},   {123, {16, 64, 1, Fp8, Fp8}, kCdna3},
    {124, {32, 32, 1, Bf8, Bf8}, kCdna3},   {125, {32, 32, 1, Bf8, Fp8}, kCdna3},
    {126, {32, 32, 1, Fp8, Bf8}, kCdna3},   {127, {32, 32, 1, Fp8, Fp8}, kCdna3},
};

std::string_view nameOf(Element element) {
  constexpr std::array kNames{"i8", "fp8", "bf8", "f16", "bf16", "xf32", "f32", "f64"};
  return kNames[static_cast<size_t>(element)];
}

std::string stemOf(const MatrixShape& shape) {
  const std::string_view sum = shape.a == I8 ? "i32" : shape.a == F64 ? "f64" : "f32";
  return fmt::format("v_{}_{}_{}x{}x{}", shape.isSparse ? "smfmac" : "mfma", sum, shape.size, shape.size,
                     shape.depth);
}

// gfx90a's bfloat16 instructions take twice the elements of those before it.
std::string nameBeforeCdna3(const MatrixRow& row) {
  return fmt::format("{}{}{}", stemOf(row.shape), nameOf(row.shape.a), row.gpus == kGfx90a ? "_1k" : "");
}

std::string nameFromCdna3(const MatrixShape& shape) {
  std::string name = stemOf(shape);
  if (shape.blocks > 1) name += fmt::format("_{}b", shape.blocks);
  name += fmt::format("_{}", nameOf(shape.a));
  return shape.a == Fp8 || shape.a == Bf8 ? fmt::format("{}_{}", name, nameOf(shape.b)) : name;
}

OperandType typeOfWidth(uint32_t bits) {
  auto type = OperandType::B32;
  while (registerCount(type) * 32 != bits) type = static_cast<OperandType>(static_cast<int>(type) + 1);
  return type;
}

void add(OpcodeTable& table, const MatrixRow& row, const std::string& name, GpuSet gpus) {
  if (gpus == 0) return;
  const MatrixShape& shape = row.shape;
  const OperandType sums = typeOfWidth(shape.sumsInLane() * (shape.a == F64 ? 64 : 32));
  const uint32_t bits = shape.factorsInLane() * bitsOf(shape.b);
  const Signature types{sums, typeOfWidth(shape.isSparse ? bits / 2 : bits), typeOfWidth(bits),
                        shape.isSparse ? OperandType::B32 : sums};
  table.add(Encoding::Vop3p, {row.number, name, types, kMatrixProduct, gpus});
  table.opcodes.back().matrix = shape;
}

}  // namespace

void addMatrixOpcodes(OpcodeTable& table) {
  for (const MatrixRow& row : kDense) {
    add(table, row, nameBeforeCdna3(row), row.gpus & ~kCdna3);
    add(table, row, nameFromCdna3(row.shape), row.gpus & kCdna3);
  }
  for (MatrixRow row : kSparse) {
    row.shape.isSparse = true;
    add(table, row, nameFromCdna3(row.shape), row.gpus);
  }
}

}  // namespace wavetank::isa
