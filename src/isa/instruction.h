// A decoded instruction. Operands that an encoding only implies, such as vcc, are spelled out.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "isa/code_object.h"
#include "isa/opcode.h"

namespace wavetank::isa {

// Operands are numbered as in the 9-bit source fields, with the accumulation registers after them.
enum OperandCode : uint16_t {
  kSgprCount = 102,
  kFlatScratch = 102,
  kXnackMask = 104,
  kVcc = 106,
  kFirstTrapTemporary = 108,
  kM0 = 124,
  kExec = 126,
  kZero = 128,  // then 1 to 64, and -1 to -16
  kLastPositive = 192,
  kLastNegative = 208,
  kSharedBase = 235,
  kSharedLimit = 236,
  kPrivateBase = 237,
  kPrivateLimit = 238,
  kExitingWaveId = 239,
  kFirstFloat = 240,  // 0.5, -0.5, 1, -1, 2, -2, 4, -4, 1/(2 pi)
  kLastFloat = 248,
  kVccZero = 251,
  kExecZero = 252,
  kScc = 253,
  kLiteral = 255,
  kFirstVgpr = 256,
  kFirstAgpr = 512,
  kOperandCodeCount = 768,
};

// The part of a register that an SDWA instruction reads or writes.
enum class Select : uint8_t { Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword };
enum class UnusedBits : uint8_t { Pad, SignExtend, Preserve };

struct Operand {
  uint16_t code = 0;
  OperandType type = OperandType::None;
  Select select = Select::Dword;
  bool neg = false;
  bool abs = false;
  bool sext = false;

  explicit operator bool() const { return type != OperandType::None; }
  bool isVector() const { return code >= kFirstVgpr; }
  bool isScalarRegister() const { return code < kZero; }
  bool isInlineInteger() const { return code >= kZero && code <= kLastNegative; }
  bool isInlineFloat() const { return code >= kFirstFloat && code <= kLastFloat; }
  int32_t inlineInteger() const { return code <= kLastPositive ? code - kZero : kLastPositive - code; }
};

// The bits of an inline constant or a literal, as an operand of its type sees them.
std::optional<uint64_t> constantBits(const Operand& operand, uint32_t literal);

enum class Form : uint8_t { Plain, E32, E64, Dpp, Sdwa };
enum class OutputModifier : uint8_t { None, Mul2, Mul4, Div2 };

struct Dpp {
  enum class Kind : uint8_t {
    QuadPerm,
    RowShl,
    RowShr,
    RowRor,
    WaveShl,
    WaveRol,
    WaveShr,
    WaveRor,
    RowMirror,
    RowHalfMirror,
    RowBcast,
    RowNewBcast,
  };
  Kind kind = Kind::QuadPerm;
  uint8_t amount = 0;  // a distance, a lane, or the four lanes of a quad
  uint8_t rowMask = 0;
  uint8_t bankMask = 0;
  bool boundCtrl = false;
};

struct MatrixModifiers {
  uint8_t cbsz = 0;  // of every 2^cbsz blocks, all use A's block `abid`
  uint8_t abid = 0;
  uint8_t blgp = 0;  // a pattern by which B's lanes move
};

// The bits of a hardware register that s_getreg and s_setreg name.
struct HwRegField {
  static constexpr uint32_t kMode = 1;
  static constexpr uint32_t kHwId = 4;
  static constexpr uint32_t kMemoryBases = 15;
  static constexpr uint32_t kDieId = 20;

  explicit HwRegField(uint32_t immediate)
      : id(immediate & 63), offset((immediate >> 6) & 31), width(((immediate >> 11) & 31) + 1) {}

  uint32_t mask() const { return (UINT32_MAX >> (32 - width)) << offset; }

  uint32_t id;
  uint32_t offset;
  uint32_t width;
};

// What s_waitcnt lets stay outstanding. The highest count waits for nothing.
struct WaitCounters {
  WaitCounters(const Gpu& gpu, uint32_t immediate)
      : highestVm(gpu.has(kGfx9) ? 63 : 15),
        vm(((immediate & 15) | (immediate >> 14 << 4)) & highestVm),
        exp((immediate >> 4) & 7),
        lgkm((immediate >> 8) & 15) {}

  uint32_t highestVm;
  uint32_t vm;
  uint32_t exp;
  uint32_t lgkm;
};

struct Instruction {
  const Gpu* gpu = nullptr;
  const Opcode* opcode = nullptr;  // null if the bytes are no instruction
  uint8_t size = 0;
  Form form = Form::Plain;
  uint16_t immediate = 0;  // the operand of an immediate type
  uint32_t literal = 0;    // or the first word, if there is no opcode

  Operand dst;
  Operand carryOut;
  std::array<Operand, 3> src;  // of a memory instruction: the data

  // Vector arithmetic. The masks have a bit for each source; bit 3 of opSel is for the destination.
  bool clamp = false;
  OutputModifier omod = OutputModifier::None;
  UnusedBits unusedBits = UnusedBits::Pad;
  uint8_t opSel = 0;
  uint8_t opSelHi = 0;
  uint8_t negLo = 0;
  uint8_t negHi = 0;
  Dpp dpp;
  MatrixModifiers matrix;

  // Memory
  Operand address;  // vector registers
  Operand base;     // scalar registers: a pointer or a buffer descriptor
  Operand scalarOffset;
  int32_t offset = 0;
  bool hasOffset = false;  // SMEM only
  bool glc = false;        // gfx942 calls these sc0, nt and sc1
  bool slc = false;
  bool scc = false;
  bool gds = false;
  bool lds = false;
  bool offen = false;
  bool idxen = false;

  // Where a label leads, for an instruction at `pc`.
  uint64_t target(uint64_t pc) const { return pc + size + int64_t{4} * static_cast<int16_t>(immediate); }
};

// The instruction at the start of `code`. One that is undecodable or cut short has no opcode, and its size
// is a word, or what is left of one.
Instruction decode(const Gpu& gpu, Bytes code);

}  // namespace wavetank::isa
