// What each instruction is called, how it is encoded and what operands it has; and which GPUs have it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/gpus.h"
#include "isa/matrix_shape.h"

namespace wavetank::isa {

enum class Encoding : uint8_t {
  Sop1,
  Sop2,
  Sopc,
  Sopk,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Ds,
  Flat,
  Global,
  Scratch,
  Mubuf,
  Mtbuf,
  Mimg,
};
constexpr size_t kEncodingCount = static_cast<size_t>(Encoding::Mimg) + 1;

enum class OperandType : uint8_t {
  None,
  U16,
  I16,
  F16,
  B32,
  F32,
  PkU16,
  PkI16,
  PkF16,
  B64,
  I64,  // unlike B64, sign-extends a literal
  F64,
  PkF32,
  Mask,  // a bit for each lane, in scalar registers
  B96,
  B128,
  B256,
  B512,
  B1024,

  // These are held in the instruction itself.
  SignedImm,
  UnsignedImm,
  Count,
  Label,
  WaitCounts,
  Message,
  HwReg,
  IndexMode,
};

constexpr bool isImmediate(OperandType type) { return type >= OperandType::SignedImm; }

constexpr bool isFloat(OperandType type) {
  using enum OperandType;
  return type == F16 || type == F32 || type == F64 || type == PkF16 || type == PkF32;
}

constexpr uint32_t registerCount(OperandType type) {
  using enum OperandType;
  if (type == None || isImmediate(type)) return 0;
  if (type < B64) return 1;
  if (type < B96) return 2;
  return type == B96 ? 3 : type == B128 ? 4 : type == B256 ? 8 : type == B512 ? 16 : 32;
}

enum OpcodeFlag : uint32_t {
  kNameOnly = 1U << 0,  // the operands are not decoded
  kLiteral1 = 1U << 1,  // that source is always the literal
  kLiteral2 = 1U << 2,

  // Control flow. Without these, the next instruction follows.
  kBranches = 1U << 3,  // may go to its label
  kCalls = 1U << 4,     // leaves, and may come back to the next instruction
  kStops = 1U << 5,     // never goes on to the next instruction

  kCarryOut = 1U << 6,     // also writes a lane mask
  kAccumulates = 1U << 7,  // the destination is the third source too
  kOneForm = 1U << 8,      // has no VOP3, DPP or SDWA form
  kOpSel = 1U << 9,        // op_sel picks the halves of 16-bit operands
  kMix = 1U << 10,         // op_sel_hi says which sources are halves
  kScalarDst = 1U << 11,
  kAccDst = 1U << 12,
  kAccSrc = 1U << 13,

  kAtomic = 1U << 14,  // has its destination only with glc
  kBuffer = 1U << 15,  // a scalar access through a buffer descriptor
  kNoAddress = 1U << 16,
  kTwoOffsets = 1U << 17,  // a DS access to two addresses
  kSwizzle = 1U << 18,     // the offset is a pattern of lanes
  kToLds = 1U << 19,       // a load that may write to LDS instead
  kSelects = 1U << 20,     // takes the modifiers of both floats and integers
  kOnlyToLds = 1U << 21,
  kWholeDst = 1U << 22,  // SDWA selects nothing of the destination
  kMatrixProduct = 1U << 23,
};

struct Signature {
  OperandType dst = OperandType::None;
  std::array<OperandType, 3> src{};

  constexpr Signature() = default;
  constexpr Signature(OperandType result, OperandType a = {}, OperandType b = {}, OperandType c = {})
      : dst(result), src{a, b, c} {}
};

struct Opcode {
  Encoding encoding = Encoding::Sopp;
  uint16_t number = 0;
  uint16_t index = 0;  // in allOpcodes()
  std::string name;
  std::string commonName;  // the same on every GPU, where some have renamed the instruction
  Signature types;
  uint32_t flags = 0;
  GpuSet gpus = kEveryGpu;
  MatrixShape matrix{};  // with kMatrixProduct

  bool has(uint32_t anyOf) const { return (flags & anyOf) != 0; }
};

// Of every GPU. A name may repeat, if GPUs encode it differently.
std::span<const Opcode> allOpcodes();

class Gpu {
 public:
  Gpu(std::string_view name, GpuSet self);

  std::string_view name() const { return name_; }
  bool has(GpuSet feature) const { return (self_ & feature) != 0; }

  const Opcode* find(Encoding encoding, uint32_t number) const {
    const auto& opcodes = opcodes_[static_cast<size_t>(encoding)];
    return number < opcodes.size() ? opcodes[number] : nullptr;
  }

 private:
  std::string_view name_;
  GpuSet self_;
  std::array<std::vector<const Opcode*>, kEncodingCount> opcodes_;
};

// The preferred one first.
std::span<const Gpu> knownGpus();

// Throws Error if it is not one of those.
const Gpu& gpuNamed(std::string_view name);

}  // namespace wavetank::isa
