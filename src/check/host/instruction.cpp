#include "check/host/instruction.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>
#include <span>

namespace wavetank::check {
namespace {

using Form = HostInstruction::Form;

struct Decoded {
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> storage;

  bool read(const uint8_t* code) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction, storage.data()));
  }

  std::span<const ZydisDecodedOperand> operands() const {
    return {storage.data(), instruction.operand_count};
  }
};

int8_t registerIndex(ZydisRegister name) {
  constexpr std::array<int8_t, 16> kInEncodingOrder{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                    REG_R12, REG_R13, REG_R14, REG_R15};
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return -1;
  return kInEncodingOrder.at(whole - ZYDIS_REGISTER_RAX);
}

bool isMasked(const ZydisDecodedInstruction& instruction) {
  constexpr std::array kMaskedMoves{ZYDIS_MNEMONIC_VMASKMOVPS, ZYDIS_MNEMONIC_VMASKMOVPD,
                                    ZYDIS_MNEMONIC_VPMASKMOVD, ZYDIS_MNEMONIC_VPMASKMOVQ,
                                    ZYDIS_MNEMONIC_MASKMOVDQU, ZYDIS_MNEMONIC_VMASKMOVDQU};
  return instruction.avx.mask.reg > ZYDIS_REGISTER_K0 ||
         std::ranges::find(kMaskedMoves, instruction.mnemonic) != kMaskedMoves.end();
}

Form stringForm(ZydisMnemonic mnemonic) {
  switch (mnemonic) {
    case ZYDIS_MNEMONIC_MOVSB:
    case ZYDIS_MNEMONIC_MOVSW:
    case ZYDIS_MNEMONIC_MOVSD:
    case ZYDIS_MNEMONIC_MOVSQ: return Form::Move;
    case ZYDIS_MNEMONIC_STOSB:
    case ZYDIS_MNEMONIC_STOSW:
    case ZYDIS_MNEMONIC_STOSD:
    case ZYDIS_MNEMONIC_STOSQ: return Form::Store;
    default: return Form::Awkward;
  }
}

Form formOf(const ZydisDecodedInstruction& instruction, const ZydisDecodedOperand& operand) {
  constexpr auto kOwnSegment = ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS;
  if (instruction.address_width != 64 || (instruction.attributes & kOwnSegment) != 0) return Form::Awkward;
  if (instruction.meta.category == ZYDIS_CATEGORY_STRINGOP) return stringForm(instruction.mnemonic);
  const bool isPlain = operand.visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
                       operand.mem.type == ZYDIS_MEMOP_TYPE_MEM && operand.mem.base != ZYDIS_REGISTER_RIP &&
                       instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_NONE &&
                       instruction.length < ZYDIS_MAX_INSTRUCTION_LENGTH;
  return isPlain ? Form::Plain : Form::Awkward;
}

// Searches the code after a load for a short way back to it.
class LoopSearch {
 public:
  LoopSearch(const uint8_t* load, const HostInstruction& instruction) : load_(load), access_(instruction) {}

  Polling run() {
    follow(load_, {});
    return best_;
  }

 private:
  // Unoptimised code needs this many for an atomic load, a test and a sleep.
  static constexpr int kLongestLoop = 48;
  static constexpr int kLongestWayToTest = 16;
  static constexpr int kMostDecoded = 1024;

  struct Path {
    int length = 0;
    int calls = 0;
    bool hasBranched = false;
    bool computes = false;
    bool setsAddress = false;
  };

  void follow(const uint8_t* code, Path path) {
    do {
      Decoded decoded;
      if (++path.length > (path.hasBranched ? kLongestLoop : kLongestWayToTest) ||
          ++decoded_ > kMostDecoded || !decoded.read(code))
        return;
      const ZydisDecodedInstruction& instruction = decoded.instruction;
      const ZydisInstructionCategory category = instruction.meta.category;
      code += instruction.length;
      note(decoded, path);
      if (category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_INTERRUPT ||
          instruction.mnemonic == ZYDIS_MNEMONIC_UD2 || (category == ZYDIS_CATEGORY_CALL && ++path.calls > 1))
        return;
      if (category != ZYDIS_CATEGORY_COND_BR && category != ZYDIS_CATEGORY_UNCOND_BR) continue;
      if (decoded.storage[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE) return;
      const uint8_t* target = code + decoded.storage[0].imm.value.s;
      if (category == ZYDIS_CATEGORY_UNCOND_BR) {
        code = target;
        continue;
      }
      path.hasBranched = true;
      if (target == load_) {
        arrive(path);
      } else {
        follow(target, path);
      }
    } while (code != load_);
    arrive(path);
  }

  void arrive(const Path& path) {
    if (path.hasBranched)
      best_ = std::max(best_, path.computes && path.setsAddress ? Polling::InLoop : Polling::SameAddress);
  }

  void note(const Decoded& decoded, Path& path) const {
    constexpr std::array kSteps{ZYDIS_MNEMONIC_ADD, ZYDIS_MNEMONIC_SUB, ZYDIS_MNEMONIC_INC,
                                ZYDIS_MNEMONIC_DEC, ZYDIS_MNEMONIC_LEA};
    path.computes |= std::ranges::find(kSteps, decoded.instruction.mnemonic) != kSteps.end();
    for (const ZydisDecodedOperand& operand : decoded.operands()) {
      if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER ||
          (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0)
        continue;
      const int8_t written = registerIndex(operand.reg.value);
      path.setsAddress |= written >= 0 && (written == access_.base || written == access_.index);
    }
  }

  const uint8_t* const load_;
  const HostInstruction& access_;
  int decoded_ = 0;
  Polling best_ = Polling::No;
};

}  // namespace

uintptr_t HostInstruction::address(const gregset_t& registers) const {
  const auto value = [&](int8_t which) { return which < 0 ? 0 : static_cast<uintptr_t>(registers[which]); };
  return value(base) + value(index) * scale + displacement;
}

bool HostInstruction::storesNonZero(const gregset_t& registers) const {
  return source < 0 ? storesNonZeroConstant
                    : static_cast<uint64_t>(registers[source]) << (64 - 8 * bytes) != 0;
}

HostInstruction decodeHostInstruction(const uint8_t* code) {
  Decoded decoded;
  if (!decoded.read(code)) return {};
  const ZydisDecodedInstruction& instruction = decoded.instruction;
  const auto operands = decoded.operands();
  const auto operand = std::ranges::find(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type);
  if (operand == operands.end()) return {};

  HostInstruction result{
      .form = formOf(instruction, *operand),
      .length = instruction.length,
      .bytes = static_cast<uint16_t>(std::max(operand->size / 8, 1)),
      .reads = (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0,
      .writes = (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0,
      .isAtomic = (instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 ||
                  instruction.mnemonic == ZYDIS_MNEMONIC_XCHG,
      .isMasked = isMasked(instruction),
      .repeats = (instruction.attributes & ZYDIS_ATTRIB_HAS_REP) != 0,
      .base = registerIndex(operand->mem.base),
      .index = registerIndex(operand->mem.index),
      .scale = operand->mem.scale,
      .displacement = operand->mem.disp.value,
  };
  if (instruction.mnemonic == ZYDIS_MNEMONIC_MOV && result.writes) {
    const ZydisDecodedOperand& stored = operands[1];
    if (stored.type == ZYDIS_OPERAND_TYPE_REGISTER) result.source = registerIndex(stored.reg.value);
    result.storesNonZeroConstant = stored.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && stored.imm.value.u != 0;
  }
  if (result.form == Form::Plain && !result.writes && result.bytes <= sizeof(uint64_t))
    result.polling = LoopSearch(code, result).run();
  return result;
}

}  // namespace wavetank::check
