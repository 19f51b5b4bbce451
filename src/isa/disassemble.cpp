#include "isa/disassemble.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "isa/instruction.h"

namespace wavetank::isa {
namespace {

using enum OperandType;

std::string registerRange(std::string_view file, uint32_t first, uint32_t count) {
  if (count == 1) return fmt::format("{}{}", file, first);
  return fmt::format("{}[{}:{}]", file, first, first + count - 1);
}

std::string scalarRegister(const Gpu& gpu, uint32_t code, uint32_t count) {
  if (code < kSgprCount) return registerRange("s", code, count);
  if (code == kM0) return "m0";
  // On gfx8, the trap handler's two addresses come before its temporaries.
  const uint32_t firstTemporary = kFirstTrapTemporary + (gpu.has(kGfx8) ? 4 : 0);
  if (code >= firstTemporary && code < kM0) return registerRange("ttmp", code - firstTemporary, count);
  constexpr std::array kPairs{"flat_scratch", "xnack_mask", "vcc", "tba", "tma"};
  const std::string name = code >= kExec ? "exec" : kPairs[(code - kFlatScratch) / 2];
  return count == 2 ? name : name + (code % 2 == 0 ? "_lo" : "_hi");
}

std::string inlineConstant(const Operand& operand) {
  constexpr std::array kFloats{"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"};
  if (operand.isInlineInteger()) return std::to_string(operand.inlineInteger());
  // llvm-objdump shows the half's bits here, though the hardware supplies the float's.
  if (operand.type == U16 || operand.type == I16)
    return fmt::format("{:#x}", *constantBits({operand.code, F16}, 0));
  const bool isDouble = registerCount(operand.type) == 2 && operand.type != PkF32;
  return operand.code == kLastFloat && isDouble ? "0.15915494309189532" : kFloats[operand.code - kFirstFloat];
}

// A literal that an inline constant could have held is shown as that constant.
std::string literalText(Operand operand, uint32_t literal) {
  if (registerCount(operand.type) == 2) {
    const bool isSmall = literal <= 64 && (operand.type != F64 || literal == 0);
    return isSmall ? std::to_string(literal) : fmt::format("{:#x}", literal);
  }
  const uint32_t mask = operand.type == F16 ? 0xffff : UINT32_MAX;
  for (operand.code = kZero; operand.code <= kLastFloat; ++operand.code) {
    const std::optional<uint64_t> bits = constantBits(operand, 0);
    if (bits && (*bits & mask) == (literal & mask)) return inlineConstant(operand);
  }
  return fmt::format("{:#x}", operand.type <= F16 ? literal & 0xffff : literal);
}

std::string waitCounts(WaitCounters wait) {
  struct Counter {
    std::string_view name;
    uint32_t count;
    uint32_t limit;
  };
  const std::array<Counter, 3> counters{
      {{"vmcnt", wait.vm, wait.highestVm}, {"expcnt", wait.exp, 7}, {"lgkmcnt", wait.lgkm, 15}}};
  const bool waitsForNothing =
      std::ranges::all_of(counters, [](const Counter& one) { return one.count == one.limit; });
  std::string text;
  for (const auto& [name, count, limit] : counters) {
    if (count != limit || waitsForNothing)
      text += fmt::format("{}{}({})", text.empty() ? "" : " ", name, count);
  }
  return text;
}

// Only the messages that a compute kernel can send are named.
std::string message(const Gpu& gpu, uint32_t bits) {
  if (bits == 1) return "sendmsg(MSG_INTERRUPT)";
  if (bits == 10 && gpu.has(kGfx9)) return "sendmsg(MSG_GET_DOORBELL)";
  if ((bits & ~0x37fU) != 0) return std::to_string(bits);
  return fmt::format("sendmsg({}, {}, {})", bits & 15, (bits >> 4) & 7, bits >> 8);
}

std::string hwReg(const Gpu& gpu, uint32_t bits) {
  constexpr std::array<std::string_view, 25> kNames{"",
                                                    "MODE",
                                                    "STATUS",
                                                    "TRAPSTS",
                                                    "HW_ID",
                                                    "GPR_ALLOC",
                                                    "LDS_ALLOC",
                                                    "IB_STS",
                                                    "",
                                                    "",
                                                    "",
                                                    "",
                                                    "",
                                                    "",
                                                    "",
                                                    "SH_MEM_BASES",
                                                    "TBA_LO",
                                                    "TBA_HI",
                                                    "TMA_LO",
                                                    "TMA_HI",
                                                    "XCC_ID",
                                                    "SQ_PERF_SNAPSHOT_DATA",
                                                    "SQ_PERF_SNAPSHOT_DATA1",
                                                    "SQ_PERF_SNAPSHOT_PC_LO",
                                                    "SQ_PERF_SNAPSHOT_PC_HI"};
  const size_t known = gpu.has(kCdna3)  ? kNames.size()
                       : gpu.has(kGfx9) ? HwRegField::kDieId
                                        : HwRegField::kMemoryBases;
  const HwRegField field(bits);
  const bool isNamed = field.id < known && !kNames[field.id].empty();
  const std::string name = isNamed ? fmt::format("HW_REG_{}", kNames[field.id]) : std::to_string(field.id);
  if (field.offset == 0 && field.width == 32) return fmt::format("hwreg({})", name);
  return fmt::format("hwreg({}, {}, {})", name, field.offset, field.width);
}

std::string indexMode(uint32_t bits) {
  constexpr std::array kNames{"SRC0", "SRC1", "SRC2", "DST"};
  if (bits > 15) return fmt::format("{:#x}", bits);
  std::string list;
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (((bits >> i) & 1) != 0) list += fmt::format("{}{}", list.empty() ? "" : ",", kNames[i]);
  }
  return fmt::format("gpr_idx({})", list);
}

std::string immediateText(const Gpu& gpu, OperandType type, uint32_t bits) {
  switch (type) {
    case Label: return std::to_string(bits);
    case Count: return bits <= 64 ? std::to_string(bits) : fmt::format("{:#x}", bits);
    case WaitCounts: return waitCounts({gpu, bits});
    case Message: return message(gpu, bits);
    case HwReg: return hwReg(gpu, bits);
    case IndexMode: return indexMode(bits);
    default: return fmt::format("{:#x}", bits);
  }
}

std::string quadLanes(uint32_t bits) {
  return fmt::format("{},{},{},{}", bits & 3, (bits >> 2) & 3, (bits >> 4) & 3, (bits >> 6) & 3);
}

std::string swizzlePattern(uint32_t bits) {
  if ((bits & 0xff00) == 0x8000) return fmt::format("swizzle(QUAD_PERM,{})", quadLanes(bits));
  if ((bits & 0x8000) != 0) return std::to_string(bits);
  const uint32_t keep = bits & 31;
  const uint32_t set = (bits >> 5) & 31;
  const uint32_t flip = bits >> 10;
  if (keep == 31 && set == 0 && std::has_single_bit(flip)) return fmt::format("swizzle(SWAP,{})", flip);
  if (keep == 31 && set == 0 && flip != 0 && std::has_single_bit(flip + 1)) {
    return fmt::format("swizzle(REVERSE,{})", flip + 1);
  }
  const uint32_t group = 32 - keep;
  if (group > 1 && std::has_single_bit(group) && set < group && flip == 0) {
    return fmt::format("swizzle(BROADCAST,{},{})", group, set);
  }
  std::string pattern;
  for (int position = 4; position >= 0; --position) {
    const uint32_t fromZero = ((set ^ flip) >> position) & 1;
    const uint32_t fromOne = (((keep | set) ^ flip) >> position) & 1;
    pattern += "0pi1"[2 * fromZero + fromOne];
  }
  return fmt::format("swizzle(BITMASK_PERM,\"{}\")", pattern);
}

class Printer {
 public:
  explicit Printer(const Instruction& instruction) : in_(instruction), opcode_(*instruction.opcode) {}

  std::string run() {
    constexpr std::array kSuffixes{"", "_e32", "_e64", "_dpp", "_sdwa"};
    const bool isOldComparison = in_.gpu->has(kGfx8) && in_.form == Form::Sdwa && in_.dst.type == Mask;
    const bool isBare = isOldComparison || (in_.form != Form::E64 && !in_.dst && !in_.src[0]);
    text_ = opcode_.name + (isBare ? "" : kSuffixes[static_cast<size_t>(in_.form)]);
    if (opcode_.has(kNameOnly)) return text_;
    switch (opcode_.encoding) {
      case Encoding::Sopp:
        in_.src[0] ? add(in_.src[0]) : flag(in_.immediate != 0, std::to_string(in_.immediate));
        break;
      case Encoding::Smem: smem(); break;
      case Encoding::Ds: ds(); break;
      case Encoding::Flat:
      case Encoding::Global:
      case Encoding::Scratch: flat(); break;
      case Encoding::Mubuf: mubuf(); break;
      default: arithmetic(); break;
    }
    return text_;
  }

 private:
  std::string plainOperand(const Operand& operand) const {
    constexpr std::array kApertures{"src_shared_base", "src_shared_limit", "src_private_base",
                                    "src_private_limit", "src_pops_exiting_wave_id"};
    constexpr std::array kConditions{"src_vccz", "src_execz", "src_scc"};
    const uint32_t count = registerCount(operand.type);
    if (isImmediate(operand.type)) return immediateText(*in_.gpu, operand.type, in_.immediate);
    if (operand.isVector())
      return registerRange(operand.code >= kFirstAgpr ? "a" : "v", operand.code % 256, count);
    if (operand.isScalarRegister()) return scalarRegister(*in_.gpu, operand.code, count);
    if (operand.isInlineInteger() || operand.isInlineFloat()) return inlineConstant(operand);
    if (operand.code == kLiteral) return literalText(operand, in_.literal);
    return operand.code >= kVccZero ? kConditions[operand.code - kVccZero]
                                    : kApertures[operand.code - kSharedBase];
  }

  void add(std::string_view operand) {
    text_ += hasOperand_ ? ", " : " ";
    text_ += operand;
    hasOperand_ = true;
  }

  void add(const Operand& operand) {
    if (!operand) return;
    std::string text = plainOperand(operand);
    const bool isConstant = operand.isInlineInteger() || operand.isInlineFloat();
    if (operand.abs) text = "|" + text + "|";
    if (operand.neg) text = isConstant && !operand.abs ? "neg(" + text + ")" : "-" + text;
    add(operand.sext ? "sext(" + text + ")" : text);
  }

  void addOrOff(const Operand& operand) { operand ? add(operand) : add("off"); }

  void flag(bool isSet, std::string_view name) {
    if (isSet) text_.append(" ").append(name);
  }

  void number(std::string_view name, int32_t value) {
    if (value != 0) text_ += fmt::format(" {}:{}", name, value);
  }

  uint32_t sourceCount() const { return in_.src[2] ? 3 : 2; }

  void bitList(std::string_view name, uint32_t bits, uint32_t count, uint32_t usual = 0) {
    if (((bits ^ usual) & ((1U << count) - 1)) == 0) return;
    text_ += fmt::format(" {}:[", name);
    for (uint32_t i = 0; i < count; ++i)
      text_ += fmt::format("{}{}", (bits >> i) & 1, i + 1 < count ? ',' : ']');
  }

  void arithmetic() {
    constexpr std::array kOutputModifiers{"", " mul:2", " mul:4", " div:2"};
    add(in_.dst);
    add(in_.carryOut);
    for (size_t i = 0; i < (opcode_.has(kAccumulates) ? 2 : 3); ++i) {
      const bool isFactor = opcode_.encoding == Encoding::Vop2 && i > 0 && in_.src[i].code == kLiteral;
      isFactor ? add(fmt::format("{:#x}", in_.literal)) : add(in_.src[i]);
    }
    if (opcode_.has(kMatrixProduct)) return matrixModifiers();
    if (opcode_.has(kOpSel)) {
      // These pick a byte of the destination, with a bit that would be a third source's.
      const uint32_t count = opcode_.name.starts_with("v_cvt_sr_") ? 3 : sourceCount();
      bitList("op_sel", (in_.opSel & ((1U << count) - 1)) | ((in_.opSel >> 3) << count), count + 1);
    }
    if (opcode_.encoding == Encoding::Vop3p && !opcode_.has(kAccDst | kAccSrc)) packedModifiers();
    flag(in_.clamp, "clamp");
    text_ += kOutputModifiers[static_cast<size_t>(in_.omod)];
    if (in_.form == Form::Sdwa) sdwa();
    if (in_.form == Form::Dpp) dpp();
  }

  void matrixModifiers() {
    number("cbsz", in_.matrix.cbsz);
    number("abid", in_.matrix.abid);
    const bool negates = in_.gpu->has(kCdna3) && opcode_.matrix.a == Element::F64;
    negates ? bitList("neg", in_.matrix.blgp, 3) : number("blgp", in_.matrix.blgp);
  }

  void packedModifiers() {
    bitList("op_sel", in_.opSel, sourceCount());
    bitList("op_sel_hi", in_.opSelHi, sourceCount(), opcode_.has(kMix) ? 0 : 7);
    bitList("neg_lo", in_.negLo, sourceCount());
    bitList("neg_hi", in_.negHi, sourceCount());
  }

  void sdwa() {
    constexpr std::array kSelects{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
    constexpr std::array kUnused{"PAD", "SEXT", "PRESERVE"};
    if (in_.dst.isVector() && !opcode_.has(kWholeDst)) {
      text_ += fmt::format(" dst_sel:{} dst_unused:UNUSED_{}", kSelects[static_cast<size_t>(in_.dst.select)],
                           kUnused[static_cast<size_t>(in_.unusedBits)]);
    }
    for (size_t i = 0; i < 2 && in_.src[i]; ++i) {
      text_ += fmt::format(" src{}_sel:{}", i, kSelects[static_cast<size_t>(in_.src[i].select)]);
    }
  }

  void dpp() {
    constexpr std::array kNames{"quad_perm",  "row_shl",         "row_shr",   "row_ror",
                                "wave_shl",   "wave_rol",        "wave_shr",  "wave_ror",
                                "row_mirror", "row_half_mirror", "row_bcast", "row_newbcast"};
    const Dpp& dpp = in_.dpp;
    flag(true, kNames[static_cast<size_t>(dpp.kind)]);
    if (dpp.kind == Dpp::Kind::QuadPerm) {
      text_ += fmt::format(":[{}]", quadLanes(dpp.amount));
    } else if (dpp.kind != Dpp::Kind::RowMirror && dpp.kind != Dpp::Kind::RowHalfMirror) {
      text_ += fmt::format(":{}", dpp.amount);
    }
    text_ += fmt::format(" row_mask:{:#x} bank_mask:{:#x}", dpp.rowMask, dpp.bankMask);
    flag(dpp.boundCtrl, "bound_ctrl:1");
  }

  void smem() {
    add(in_.src[0] ? in_.src[0] : in_.dst);
    add(in_.base);
    add(in_.scalarOffset);
    if (in_.hasOffset) {
      const std::string offset = fmt::format("{:#x}", in_.offset);
      in_.scalarOffset ? flag(true, "offset:" + offset) : add(offset);
    }
    flag(in_.glc, "glc");
  }

  void ds() {
    for (const Operand& operand : {in_.dst, in_.address, in_.src[0], in_.src[1]}) add(operand);
    if (opcode_.has(kTwoOffsets)) {
      number("offset0", in_.offset & 255);
      number("offset1", in_.offset >> 8);
    } else if (opcode_.has(kSwizzle)) {
      flag(in_.offset != 0, "offset:" + swizzlePattern(in_.offset));
    } else {
      number("offset", in_.offset);
    }
    flag(in_.gds, "gds");
  }

  void flat() {
    add(in_.dst);
    addOrOff(in_.address);
    add(in_.src[0]);
    if (opcode_.encoding != Encoding::Flat) addOrOff(in_.base);
    vectorMemoryModifiers();
  }

  void mubuf() {
    if (opcode_.has(kNoAddress)) return vectorMemoryModifiers();
    add(in_.src[0] ? in_.src[0] : in_.dst);
    addOrOff(in_.address);
    add(in_.base);
    add(in_.scalarOffset);
    flag(in_.idxen, "idxen");
    flag(in_.offen, "offen");
    vectorMemoryModifiers();
  }

  void vectorMemoryModifiers() {
    number("offset", in_.offset);
    const bool hasScopes = in_.gpu->has(kCdna3);
    flag(in_.glc, hasScopes ? "sc0" : "glc");
    flag(in_.slc, hasScopes ? "nt" : "slc");
    flag(in_.scc, hasScopes ? "sc1" : "scc");
    flag(in_.lds && !opcode_.has(kOnlyToLds), "lds");
  }

  const Instruction& in_;
  const Opcode& opcode_;
  std::string text_;
  bool hasOperand_ = false;
};

}  // namespace

std::string toText(const Instruction& instruction) {
  if (instruction.opcode == nullptr) return fmt::format(".long {:#010x}", instruction.literal);
  return Printer(instruction).run();
}

Disassembly disassemble(std::string_view gpu, Bytes code) {
  const Instruction instruction = decode(gpuNamed(gpu), code);
  return {toText(instruction), instruction.size};
}

}  // namespace wavetank::isa
