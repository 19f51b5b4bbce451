// Takes the encodings apart. The field layouts are those of LLVM's SOP, SM, VOP, DS, FLAT and BUF
// TableGen files for gfx8 and gfx9.

#include <algorithm>
#include <bit>
#include <cstring>

#include "isa/instruction.h"

namespace wavetank::isa {
namespace {

using enum OperandType;

constexpr uint32_t kSdwaMarker = 249;
constexpr uint32_t kDppMarker = 250;
constexpr uint32_t kNoScalarAddress = 0x7f;

// VOP3 numbers the VOPC, VOP2 and VOP1 opcodes, then its own, then VOP3P's.
constexpr uint32_t kPromotedVop2 = 0x100;
constexpr uint32_t kPromotedVop1 = 0x140;
constexpr uint32_t kFirstVop3 = 0x1c0;
constexpr uint32_t kFirstVop3p = 0x380;

bool isValidScalarRange(uint32_t first, uint32_t count) {
  const uint32_t end = first + count;
  if (first % std::min(count, 4U) != 0) return false;
  if (first < kSgprCount) return end <= kSgprCount;
  if (first >= kFirstTrapTemporary && first < kM0) return end <= kM0;
  return first == kM0 ? count == 1 : first != kM0 + 1 && count <= 2;
}

bool isValid(const Operand& operand) {
  const uint32_t count = registerCount(operand.type);
  if (count == 0) return true;
  if (operand.isVector()) return operand.type != Mask && operand.code % 256 + count <= 256;
  if (operand.isScalarRegister()) return isValidScalarRange(operand.code, count);
  if (count > 2) return false;
  return operand.isInlineInteger() || (operand.code >= kSharedBase && operand.code <= kLastFloat) ||
         (operand.code >= kVccZero && operand.code <= kScc) || operand.code == kLiteral;
}

bool isAperture(const Operand& operand) {
  return !isImmediate(operand.type) && operand.code >= kSharedBase && operand.code <= kExitingWaveId;
}

std::optional<Dpp> dppControl(uint32_t control) {
  using enum Dpp::Kind;
  const auto low = static_cast<uint8_t>(control & 15);
  if (control < 0x100) return Dpp{QuadPerm, static_cast<uint8_t>(control)};
  if (control < 0x130 && low == 0) return std::nullopt;
  switch (control >> 4) {
    case 0x10: return Dpp{RowShl, low};
    case 0x11: return Dpp{RowShr, low};
    case 0x12: return Dpp{RowRor, low};
    case 0x15: return Dpp{RowNewBcast, low};
    default: break;
  }
  switch (control) {
    case 0x130: return Dpp{WaveShl, 1};
    case 0x134: return Dpp{WaveRol, 1};
    case 0x138: return Dpp{WaveShr, 1};
    case 0x13c: return Dpp{WaveRor, 1};
    case 0x140: return Dpp{RowMirror};
    case 0x141: return Dpp{RowHalfMirror};
    case 0x142: return Dpp{RowBcast, 15};
    case 0x143: return Dpp{RowBcast, 31};
    default: return std::nullopt;
  }
}

Operand operand(uint32_t code, OperandType type) {
  return type == None ? Operand{} : Operand{static_cast<uint16_t>(code), type};
}

// Each function that returns bool says whether the bits were an instruction.
class Decoder {
 public:
  Decoder(const Gpu& gpu, uint64_t bits, Instruction& out) : gpu_(gpu), bits_(bits), out_(out) {}

  bool run() { return dispatch() && takeLiteral() && hasValidOperands(); }

 private:
  uint32_t field(uint32_t first, uint32_t width) const { return (bits_ >> first) & ((1U << width) - 1); }
  bool bit(uint32_t position) const { return field(position, 1) != 0; }
  int32_t signedField(uint32_t first, uint32_t width) const {
    return static_cast<int32_t>(field(first, width) << (32 - width)) >> (32 - width);
  }
  uint32_t vgpr(uint32_t first, bool accumulation = false) const {
    return (accumulation ? kFirstAgpr : kFirstVgpr) + field(first, 8);
  }
  const Signature& types() const { return out_.opcode->types; }
  bool has(uint32_t flags) const { return out_.opcode->has(flags); }

  bool select(Encoding encoding, uint32_t number, uint8_t size) {
    out_.opcode = gpu_.find(encoding, number);
    out_.size = size;
    return out_.opcode != nullptr;
  }

  bool dispatch() {
    if (!bit(31)) return shortVector();
    if (!bit(30)) return scalar();
    switch (field(26, 4)) {
      case 0x0: return select(Encoding::Smem, field(18, 8), 8) && smem();
      case 0x4: return longVector();
      case 0x6: return select(Encoding::Ds, field(17, 8), 8) && ds();
      case 0x7: return flat();
      case 0x8: return select(Encoding::Mubuf, field(18, 7), 8) && mubuf();
      case 0xa: return select(Encoding::Mtbuf, field(15, 4), 8);
      case 0xc: return select(Encoding::Mimg, field(18, 7), 8);
      default: return false;
    }
  }

  bool scalar() {
    const uint32_t group = field(23, 7);
    if (group == 0x7f) return select(Encoding::Sopp, field(16, 7), 4) && scalarWithImmediate();
    if (group == 0x7e) return select(Encoding::Sopc, field(16, 7), 4) && scalarOperands();
    if (group == 0x7d) return select(Encoding::Sop1, field(8, 8), 4) && scalarOperands();
    if (group >= 0x60) return select(Encoding::Sopk, group - 0x60, 4) && scalarWithImmediate();
    return select(Encoding::Sop2, group, 4) && scalarOperands();
  }

  bool scalarOperands() {
    out_.dst = operand(field(16, 7), types().dst);
    out_.src[0] = operand(field(0, 8), types().src[0]);
    out_.src[1] = operand(field(8, 8), types().src[1]);
    if (isImmediate(types().src[1])) out_.immediate = field(8, 8);
    return true;
  }

  bool scalarWithImmediate() {
    out_.immediate = field(0, 16);
    out_.dst = operand(field(16, 7), types().dst);
    out_.src[0] = operand(field(16, 7), types().src[0]);
    out_.src[1] = operand(has(kLiteral1) ? uint32_t{kLiteral} : field(16, 7), types().src[1]);
    return true;
  }

  bool shortVector() {
    const uint32_t group = field(25, 6);
    const bool known = group == 0x3f   ? select(Encoding::Vop1, field(9, 8), 4)
                       : group == 0x3e ? select(Encoding::Vopc, field(17, 8), 4)
                                       : select(Encoding::Vop2, group, 4);
    if (!known) return false;
    out_.form = has(kOneForm) ? Form::Plain : Form::E32;
    setVectorDst(types().dst == Mask ? uint32_t{kVcc} : field(17, 8));
    if (has(kCarryOut)) out_.carryOut = operand(kVcc, Mask);
    setFirstSource(field(0, 9));
    out_.src[1] = operand(has(kLiteral1) ? uint32_t{kLiteral} : vgpr(9), types().src[1]);
    const uint32_t third = has(kLiteral1) ? vgpr(9) : uint32_t{has(kLiteral2) ? kLiteral : kVcc};
    out_.src[2] = operand(has(kAccumulates) ? out_.dst.code : third, types().src[2]);
    if (field(0, 9) == kSdwaMarker) return !has(kOneForm) && sdwa();
    if (field(0, 9) == kDppMarker) return !has(kOneForm) && dpp();
    return true;
  }

  void setVectorDst(uint32_t number) {
    const bool isScalar = types().dst == Mask || has(kScalarDst);
    out_.dst = operand(isScalar ? number : number + (has(kAccDst) ? kFirstAgpr : kFirstVgpr), types().dst);
  }

  void setFirstSource(uint32_t code) {
    if (has(kAccSrc) && code >= kFirstVgpr) code += kFirstAgpr - kFirstVgpr;
    out_.src[0] = operand(code, types().src[0]);
  }

  bool sdwa() {
    out_.form = Form::Sdwa;
    out_.size = 8;
    if (types().dst == Mask) {
      if (gpu_.has(kGfx9) && bit(47)) out_.dst.code = field(40, 7);
      out_.clamp = gpu_.has(kGfx8) && bit(45);
    } else {
      if (!has(kWholeDst)) {
        out_.dst.select = static_cast<Select>(field(40, 3));
        out_.unusedBits = static_cast<UnusedBits>(field(43, 2));
      }
      out_.clamp = bit(45);
      if (gpu_.has(kGfx9)) out_.omod = static_cast<OutputModifier>(field(46, 2));
      if (out_.dst.select > Select::Dword || out_.unusedBits > UnusedBits::Preserve) return false;
      if (registerCount(types().dst) > 1 && !has(kWholeDst)) return false;
    }
    return sdwaSource(out_.src[0], 32, 48) && sdwaSource(out_.src[1], 9, 56);
  }

  bool sdwaSource(Operand& source, uint32_t number, uint32_t modifiers) {
    if (!source) return true;
    source.code = gpu_.has(kGfx9) && bit(modifiers + 7) ? field(number, 8) : vgpr(number);
    source.select = static_cast<Select>(field(modifiers, 3));
    source.sext = bit(modifiers + 3);
    source.neg = bit(modifiers + 4);
    source.abs = bit(modifiers + 5);
    return source.select <= Select::Dword && registerCount(source.type) == 1;
  }

  bool dpp() {
    const std::optional<Dpp> control = dppControl(field(40, 9));
    if (!control || types().dst == Mask) return false;
    out_.form = Form::Dpp;
    out_.size = 8;
    out_.dpp = *control;
    out_.dpp.boundCtrl = bit(51);
    out_.dpp.bankMask = field(56, 4);
    out_.dpp.rowMask = field(60, 4);
    out_.src[0].code = vgpr(32);
    for (uint32_t i = 0; i < 2; ++i) {
      out_.src[i].neg = bit(52 + 2 * i);
      out_.src[i].abs = bit(53 + 2 * i);
    }
    if (control->kind == Dpp::Kind::RowNewBcast) return gpu_.has(kCdna2);
    return registerCount(types().src[0]) <= 1;
  }

  bool longVector() {
    const uint32_t number = field(16, 10);
    if (number >= kFirstVop3p) return select(Encoding::Vop3p, number - kFirstVop3p, 8) && vop3p();
    if (number >= kFirstVop3) return select(Encoding::Vop3, number, 8) && vop3();
    out_.form = Form::E64;
    const bool known = number >= kPromotedVop1   ? select(Encoding::Vop1, number - kPromotedVop1, 8)
                       : number >= kPromotedVop2 ? select(Encoding::Vop2, number - kPromotedVop2, 8)
                                                 : select(Encoding::Vopc, number, 8);
    return known && !has(kOneForm) && vop3();
  }

  void longOperands() {
    setVectorDst(field(0, 8));
    setFirstSource(field(32, 9));
    out_.src[1] = operand(field(41, 9), types().src[1]);
    out_.src[2] = operand(has(kAccumulates) ? out_.dst.code : field(50, 9), types().src[2]);
    out_.clamp = bit(15);
  }

  bool vop3() {
    if (has(kNameOnly)) return true;
    longOperands();
    out_.omod = static_cast<OutputModifier>(field(59, 2));
    if (has(kCarryOut)) out_.carryOut = operand(field(8, 7), Mask);
    if (has(kOpSel)) out_.opSel = field(11, 4);
    for (uint32_t i = 0; i < 3; ++i) {
      out_.src[i].neg = bit(61 + i);
      out_.src[i].abs = !has(kCarryOut) && bit(8 + i);
    }
    return true;
  }

  bool matrixProduct() {
    const MatrixShape& shape = out_.opcode->matrix;
    const auto inFile = [](uint32_t code, bool accumulation) {
      return accumulation && code >= kFirstVgpr ? code + kFirstAgpr - kFirstVgpr : code;
    };
    const bool sumsAreAccumulation = bit(15) || !gpu_.has(kCdna2);
    out_.dst = operand(vgpr(0, sumsAreAccumulation), types().dst);
    out_.src[0] = operand(inFile(field(32, 9), bit(59)), types().src[0]);
    out_.src[1] = operand(inFile(field(41, 9), bit(60)), types().src[1]);
    out_.src[2] = operand(inFile(field(50, 9), sumsAreAccumulation && !shape.isSparse), types().src[2]);
    // A constant stands for every element.
    if (!out_.src[2].isVector()) out_.src[2].type = shape.a == Element::F64 ? F64 : B32;
    out_.matrix.cbsz = field(8, 3);
    out_.matrix.abid = field(11, 4);
    if (!shape.isSparse) out_.matrix.blgp = field(61, 3);
    return !out_.src[2].isScalarRegister();
  }

  bool vop3p() {
    if (has(kMatrixProduct)) return matrixProduct();
    longOperands();
    out_.opSel = field(11, 3);
    out_.opSelHi = field(59, 2) | (field(14, 1) << 2);
    if (!has(kMix)) {
      out_.negLo = field(61, 3);
      out_.negHi = field(8, 3);
      return true;
    }
    for (uint32_t i = 0; i < 3; ++i) {
      out_.src[i].neg = bit(61 + i);
      out_.src[i].abs = bit(8 + i);
      if (((out_.opSelHi >> i) & 1) != 0) out_.src[i].type = F16;
    }
    return true;
  }

  void setData(uint32_t dst, uint32_t data) {
    if (!out_.lds && (out_.glc || !has(kAtomic))) out_.dst = operand(dst, types().dst);
    out_.src[0] = operand(data, types().src[0]);
  }

  bool smem() {
    out_.glc = bit(16);
    setData(field(6, 7), field(6, 7));
    if (isImmediate(types().src[0])) out_.immediate = field(6, 7);
    if (has(kNoAddress)) return true;
    out_.base = operand(2 * field(0, 6), has(kBuffer) ? B128 : B64);
    out_.hasOffset = bit(17);
    if (out_.hasOffset)
      out_.offset = gpu_.has(kGfx9) ? signedField(32, 21) : static_cast<int32_t>(field(32, 20));
    const bool hasBoth = gpu_.has(kGfx9) && bit(14);
    if (hasBoth || !out_.hasOffset) out_.scalarOffset = operand(hasBoth ? field(57, 7) : field(32, 7), B32);
    return true;
  }

  bool ds() {
    if (has(kNameOnly)) return true;
    const bool accumulation = bit(25) && gpu_.has(kCdna2);
    out_.offset = static_cast<int32_t>(field(0, 16));
    out_.gds = bit(16);
    const bool holdsData = out_.opcode->name == "ds_gws_barrier";  // in the place of an address
    if (!has(kNoAddress)) out_.address = operand(vgpr(32, accumulation && holdsData), B32);
    setData(vgpr(56, accumulation), vgpr(40, accumulation));
    out_.src[1] = operand(vgpr(48, accumulation), types().src[1]);
    return true;
  }

  bool flat() {
    constexpr std::array kSegments{Encoding::Flat, Encoding::Scratch, Encoding::Global};
    if (field(14, 2) >= kSegments.size()) return false;
    const Encoding segment = kSegments[field(14, 2)];
    if (!select(segment, field(18, 7), 8)) return false;
    out_.lds = gpu_.has(kCdna3) ? has(kOnlyToLds) : bit(13);
    out_.glc = bit(16);
    out_.slc = bit(17);
    out_.scc = bit(25) && gpu_.has(kCdna2);
    const bool accumulation = bit(55) && gpu_.has(kCdna2);
    setData(vgpr(56, accumulation), vgpr(40, accumulation));
    const bool hasBase = segment != Encoding::Flat && field(48, 7) != kNoScalarAddress;
    if (segment == Encoding::Scratch) {
      if (hasBase) out_.base = operand(field(48, 7), B32);
      if (gpu_.has(kCdna3) ? bit(13) : !hasBase) out_.address = operand(vgpr(32), B32);
    } else {
      if (hasBase) out_.base = operand(field(48, 7), B64);
      out_.address = operand(vgpr(32), hasBase ? B32 : B64);
    }
    out_.offset = segment == Encoding::Flat ? static_cast<int32_t>(field(0, 12)) : signedField(0, 13);
    if (gpu_.has(kGfx8) && out_.offset != 0) return false;
    return !out_.lds || (segment != Encoding::Flat && has(kToLds | kOnlyToLds));
  }

  bool mubuf() {
    if (has(kNameOnly) || (has(kNoAddress) && !gpu_.has(kCdna3))) return true;
    out_.glc = bit(14);
    out_.scc = bit(15) && gpu_.has(kCdna2);
    if (has(kNoAddress)) return true;
    out_.offset = static_cast<int32_t>(field(0, 12));
    out_.offen = bit(12);
    out_.idxen = bit(13);
    out_.lds = bit(16);
    out_.slc = bit(17);
    if (out_.offen || out_.idxen) out_.address = operand(vgpr(32), out_.offen && out_.idxen ? B64 : B32);
    if (bit(55) && !gpu_.has(kCdna2)) return false;  // tfe, for partly resident textures
    const uint32_t data = vgpr(40, bit(55));
    setData(data, data);
    out_.base = operand(4 * field(48, 5), B128);
    out_.scalarOffset = operand(field(56, 8), B32);
    return !out_.lds || has(kToLds);
  }

  bool takeLiteral() {
    if (out_.scalarOffset.code == kLiteral) return false;
    const auto isLiteral = [](const Operand& source) {
      return source.code == kLiteral && !isImmediate(source.type);
    };
    if (std::ranges::none_of(out_.src, isLiteral)) return true;
    if (out_.size != 4) return false;
    out_.size = 8;
    out_.literal = static_cast<uint32_t>(bits_ >> 32);
    return true;
  }

  bool hasValidOperands() const {
    for (const Operand& source : out_.src) {
      if (!isValid(source) || (gpu_.has(kGfx8) && isAperture(source))) return false;
      if (isFloat(source.type) ? source.sext && !has(kSelects) : source.neg || source.abs) return false;
    }
    const bool dstIsRegister = out_.dst.isScalarRegister() || out_.dst.isVector();
    const bool dstIsVector = types().dst != Mask && !has(kScalarDst);
    return dstIsRegister && (dstIsVector || !out_.dst.isVector()) && isValid(out_.dst) &&
           isValid(out_.carryOut) && isValid(out_.address) && isValid(out_.base) &&
           isValid(out_.scalarOffset);
  }

  const Gpu& gpu_;
  uint64_t bits_;
  Instruction& out_;
};

}  // namespace

Instruction decode(const Gpu& gpu, Bytes code) {
  uint64_t bits = 0;
  if (!code.empty()) std::memcpy(&bits, code.data(), std::min(code.size(), sizeof bits));
  Instruction instruction;
  if (!Decoder(gpu, bits, instruction).run() || instruction.size > code.size()) {
    instruction = {};
    instruction.size = static_cast<uint8_t>(std::min<size_t>(code.size(), 4));
    instruction.literal = static_cast<uint32_t>(bits);
  }
  instruction.gpu = &gpu;
  return instruction;
}

std::optional<uint64_t> constantBits(const Operand& operand, uint32_t literal) {
  constexpr std::array<uint16_t, 9> kHalves{0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000,
                                            0xc000, 0x4400, 0xc400, 0x3118};
  constexpr std::array<float, 9> kFloats{0.5F, -0.5F, 1, -1, 2, -2, 4, -4, 0.15915494F};
  constexpr std::array<double, 9> kDoubles{0.5, -0.5, 1, -1, 2, -2, 4, -4, 0.15915494309189532};
  const OperandType type = operand.type;
  const bool isWide = registerCount(type) == 2;
  if (operand.isInlineInteger()) {
    const int64_t number = operand.inlineInteger();
    return isWide ? static_cast<uint64_t>(number) : static_cast<uint32_t>(number);
  }
  if (operand.isInlineFloat()) {
    const size_t which = operand.code - kFirstFloat;
    if (type == F16 || type == PkF16) return kHalves[which];
    if (isWide && type != PkF32) return std::bit_cast<uint64_t>(kDoubles[which]);
    return std::bit_cast<uint32_t>(kFloats[which]);
  }
  if (operand.code != kLiteral) return std::nullopt;
  if (type == F64) return uint64_t{literal} << 32;
  return type == I64 ? static_cast<uint64_t>(int64_t{static_cast<int32_t>(literal)}) : literal;
}

}  // namespace wavetank::isa
