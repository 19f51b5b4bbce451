#include "lift/alu.h"

#include "lift/dpp.h"
#include "lift/float_math.h"

namespace wavetank::lift {
namespace {

using enum isa::OperandType;
using isa::Operand;
using isa::OperandType;

OperandType elementOf(OperandType type) {
  switch (type) {
    case PkU16: return U16;
    case PkI16: return I16;
    case PkF16: return F16;
    case PkF32: return F32;
    default: return type;
  }
}

bool isPacked(OperandType type) { return elementOf(type) != type; }
bool isShort(OperandType type) { return type == U16 || type == I16 || type == F16; }
bool bitOf(uint32_t bits, uint32_t position) { return ((bits >> position) & 1) != 0; }

struct Field {
  uint32_t offset;
  uint32_t width;
};

Field fieldOf(isa::Select select) {
  const auto number = static_cast<uint32_t>(select);
  return select <= isa::Select::Byte3 ? Field{8 * number, 8} : Field{16 * (number - 4), 16};
}

Expr selectField(Expr word, const Operand& operand) {
  if (operand.select == isa::Select::Dword) return word;
  const auto [offset, width] = fieldOf(operand.select);
  return operand.sext ? signedField(word, offset, width) : bitField(word, offset, width);
}

// Builds only what a constant mode needs.
template <typename Change>
Expr unless(Expr condition, Expr value, Change change) {
  if (const auto truth = condition.constant()) return *truth != 0 ? value : change(value);
  return select(condition, value, change(value));
}

// No compiler negates a packed integer, and the sources do not say what it would mean.
bool negatesOnlyFloats(const isa::Instruction& in) {
  return (in.negLo | in.negHi) == 0 || isFloat(in.src[0].type);
}

}  // namespace

Expr Alu::readWord(uint32_t which, uint32_t word) {
  const Operand& operand = in.src[which];
  if (which == 0 && in.form == isa::Form::Dpp) return moved_[word];
  const bool isDst = which == 2 && in.opcode->has(isa::kAccumulates);
  if (operand.isVector() && (wave.indexedOperands & (isDst ? kIndexedDst : 1U << which)) != 0) {
    return wave.readIndexed(operand, word, wave.get(isa::kM0) & 255);
  }
  return wave.readWord(operand, word);
}

Expr Alu::rawSource(uint32_t which, bool forHighHalf) {
  const Operand& operand = in.src[which];
  if (operand.type == Mask) return wave.readMask(operand);
  const OperandType type = elementOf(operand.type);
  const uint32_t opSelHi = in.opcode->encoding == isa::Encoding::Vop3p ? in.opSelHi : 7;
  const bool takesHigh = bitOf(forHighHalf ? opSelHi : in.opSel, which);

  Expr value;
  if (registerCount(type) < 2) {
    value = selectField(readWord(which, operand.type == PkF32 && takesHigh ? 1 : 0), operand);
  } else if (operand.isVector()) {
    const Expr lowWord = readWord(which, 0);
    value = pack(lowWord, readWord(which, 1));
  } else {
    value = wave.read(operand);
  }
  if (isShort(type)) value = (type == I16 ? signedField : bitField)(value, takesHigh ? 16 : 0, 16);

  if (operand.abs) value = type == F16 ? value & 0x7fff : fabs(value);
  const bool negates = operand.neg != bitOf(forHighHalf ? in.negHi : in.negLo, which);
  if (negates) value = type == F16 ? value ^ 0x8000 : fneg(value);
  return value;
}

Expr Alu::keepsDenormals(OperandType type, bool inResult) {
  if ((flags_ & (inResult ? kFlushesResult : kFlushesInputs)) != 0) return wave.boolean(false);
  if (!inResult && (flags_ & kKeepsDenormalInputs) != 0) return wave.boolean(true);
  return testBit(wave.get(type == F32 ? kFloatDenormals : kOtherDenormals), inResult ? 1 : 0);
}

Expr Alu::source(uint32_t which, bool forHighHalf) {
  if (!in.src[which]) return {};
  const Expr value = rawSource(which, forHighHalf);
  const OperandType type = elementOf(in.src[which].type);
  if (!isFloat(type) || (flags_ & kRawBits) != 0) return value;
  const Expr kept = unless(keepsDenormals(type, false), value, type == F16 ? flushHalf : flushDenormal);
  return type == F16 ? apply(Op::HalfToFloat, kept) : kept;
}

Expr Alu::finishFloat(Expr result, OperandType type) {
  const Expr keeps = keepsDenormals(type, true);
  if (in.omod != isa::OutputModifier::None) {
    // The hardware ignores omod in IEEE mode, and when results may be denormal.
    constexpr std::array kFactors{1.0, 2.0, 4.0, 0.5};
    const Expr scaled = fmul(result, result.withNumber(kFactors[static_cast<size_t>(in.omod)]));
    result = select(keeps | testBit(wave.get(kModeFlags), kIeeeFlag), result, scaled);
  }
  if (in.clamp) {
    const Expr clamped = fmin(fmax(result, result.withNumber(0)), result.withNumber(1));
    result = select(isNan(result) & ~testBit(wave.get(kModeFlags), kDx10ClampFlag), result, clamped);
  }
  if (type == F16) return unless(keeps, apply(Op::FloatToHalf, result), flushHalf);
  return unless(keeps, result, flushDenormal);
}

// A 16-bit result comes back with zeros above it.
Expr Alu::compute(Function function, bool forHighHalf) {
  isHighHalf = forHighHalf;
  a = source(0, forHighHalf);
  b = source(1, forHighHalf);
  c = (flags_ & kReadsDst) != 0 ? wave.read(in.dst) : source(2, forHighHalf);
  const Expr result = function(*this);
  const OperandType type = elementOf(in.dst.type);
  if (isFloat(type) && (flags_ & kRawBits) == 0) return finishFloat(result, type);
  if (type == U16) return in.clamp ? minUnsigned(result, UINT16_MAX) : result & 0xffff;
  if (type == I16) return (in.clamp ? clampSigned(result, INT16_MIN, INT16_MAX) : result) & 0xffff;
  return result;
}

// Puts a result that is narrower than its register in its place.
Expr Alu::mergeWord(Expr result) {
  const auto old = [this] {
    if ((wave.indexedOperands & kIndexedDst) == 0) return wave.readWord(in.dst, 0);
    return wave.readIndexed(in.dst, 0, wave.get(isa::kM0) & 255);
  };
  if (in.dst.select != isa::Select::Dword) {
    const auto [offset, width] = fieldOf(in.dst.select);
    switch (in.unusedBits) {
      case isa::UnusedBits::Pad: return bitField(result, 0, width) << offset;
      case isa::UnusedBits::SignExtend: return signedField(result, 0, width) << offset;
      case isa::UnusedBits::Preserve: return insertField(old(), offset, width, result);
    }
  }
  if (!isShort(in.dst.type)) return result;
  if ((flags_ & kWritesHighHalf) != 0 || bitOf(in.opSel, 3)) return packHalves(old(), result);
  const bool keepsHigh =
      in.gpu->has(isa::kGfx9) && ((flags_ & kKeepsOtherHalf) != 0 || in.opcode->has(isa::kOpSel));
  return keepsHigh ? (old() & 0xffff'0000) | result : result;
}

void Alu::writeWord(uint32_t word, Expr value) {
  if ((wave.indexedOperands & kIndexedDst) == 0) return wave.writeWord(in.dst, word, value, mask_);
  wave.writeIndexed(in.dst, word, value, wave.get(isa::kM0) & 255);
}

void Alu::writeMask(const Operand& operand, Expr condition) {
  wave.write(operand, apply(Op::Ballot, mask_ & condition));
  if ((flags_ & kWritesExec) != 0) wave.setExec(mask_ & condition);
}

void Alu::writeResult(Expr result) {
  if (!in.dst) return wave.set(kSccVariable, result);
  if (in.dst.type == Mask) return writeMask(in.dst, result);
  if (!in.dst.isVector()) return wave.write(in.dst, result);
  writeWord(0, mergeWord(low(result)));
  if (result.isWide()) writeWord(1, high(result));
}

void Alu::run(Function function) {
  if (in.dst.isVector() || in.dst.type == Mask) mask_ = wave.exec();
  if (in.form == isa::Form::Dpp) {
    const DppMove dpp(wave, in.dpp);
    for (uint32_t word = 0; word < registerCount(in.src[0].type); ++word) {
      moved_[word] = dpp.fetch(wave.readWord(in.src[0], word));
    }
    mask_ = dpp.writtenLanes();
  }

  const Expr result = compute(function, false);
  if (in.dst.type == PkF32) {
    const Expr second = compute(function, true);
    writeWord(0, result);
    writeWord(1, second);
  } else {
    writeResult(isPacked(in.dst.type) ? result | (compute(function, true) << 16) : result);
  }

  if ((flags_ & kSetsScc) != 0) flag = isSet(result);
  if (in.carryOut) {
    writeMask(in.carryOut, flag);
  } else if (flag.exists() && !in.dst.isVector()) {
    wave.set(kSccVariable, flag);
  }
}

void addAlu(SemanticsTable& table, std::string_view names, Alu::Function function, uint32_t flags) {
  const auto action = [function, flags](Wave& wave, const isa::Instruction& in) {
    Alu(wave, in, flags).run(function);
  };
  table.add(names, {action, negatesOnlyFloats});
}

}  // namespace wavetank::lift
