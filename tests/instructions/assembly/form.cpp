// The text of a form, and what its modifiers mean (LLVM's AMDGPUModifierSyntax).

#include "instructions/assembly/form.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace wavetank::test {
namespace {

using Kind = Source::Kind;

std::string sourceText(const Source& source, Type type) {
  if (source.kind == Kind::Constant) return source.constantText;
  std::string text = registerName(source.kind == Kind::Vector ? 'v' : 's', source.number, widthOf(type));
  if (source.signExtends) text = "sext(" + text + ")";
  if (source.absolute) text = "|" + text + "|";
  return source.negated ? "-" + text : text;
}

std::vector<std::string> operandTexts(const Operation& operation, const Form& form) {
  std::vector<std::string> operands;
  if (operation.result != Type::Bool) operands.push_back(registerName('v', 0, widthOf(operation.result)));
  if (operation.result == Type::Bool || operation.hasCarry)
    operands.emplace_back(form.usesVcc ? "vcc" : "s[16:17]");
  for (size_t i = 0; i < operation.sources.size(); ++i) {
    const Type type = operation.sources[i];
    operands.push_back(type != Type::Bool ? sourceText(form.sources[i], type)
                       : form.usesVcc     ? "vcc"
                                          : "s[28:29]");
  }
  if (operation.has(kAccumulates)) operands.pop_back();
  return operands;
}

std::string fieldText(Field field) {
  if (field.width == 32) return "DWORD";
  return fmt::format("{}_{}", field.width == 8 ? "BYTE" : "WORD", field.offset / field.width);
}

std::string modifierText(const Operation& operation, const Form& form) {
  std::string text;
  if (form.opSel) {
    text = " op_sel:[";
    for (const Source& source : form.sources) text += source.field.offset ? "1," : "0,";
    text += form.destination.offset ? "1]" : "0]";
  }
  if (form.clamp || operation.name.ends_with(" clamp")) text += " clamp";
  if (form.outputScale != 1)
    text += form.outputScale < 1 ? " div:2" : fmt::format(" mul:{}", form.outputScale);
  if (form.encoding == Encoding::Sdwa) {
    constexpr const char* kUnused[] = {"PAD", "SEXT", "PRESERVE"};
    if (operation.result != Type::Bool) {
      text += fmt::format(" dst_sel:{} dst_unused:UNUSED_{}", fieldText(form.destination),
                          kUnused[static_cast<int>(form.unused)]);
    }
    for (size_t i = 0; i < std::min<size_t>(2, form.sources.size()); ++i) {
      text += fmt::format(" src{}_sel:{}", i, fieldText(form.sources[i].field));
    }
  }
  if (form.encoding == Encoding::Dpp) {
    text += fmt::format(" {} row_mask:{:#x} bank_mask:{:#x}{}", form.dpp.control, form.dpp.rowMask,
                        form.dpp.bankMask, form.dpp.zeroIfMissing ? " bound_ctrl:1" : "");
  }
  return text;
}

std::string instructionText(const Operation& operation, const Form& form) {
  constexpr const char* kSuffixes[] = {"_e32", "_e64", "_sdwa", "_dpp"};
  return fmt::format("{}{} {}{}", operation.name.substr(0, operation.name.find(' ')),
                     operation.has(kShort) ? kSuffixes[static_cast<int>(form.encoding)] : "",
                     fmt::join(operandTexts(operation, form), ", "), modifierText(operation, form));
}

// Bits outside the operand stay random, since the instruction must ignore them.
void prepareSource(const Source& source, Type type, int position, Case c) {
  const int width = widthOf(type);
  const int bits = width > 32 ? width : std::min(width, source.field.width);
  const auto place = [&](u64 old, u64 value) { return withField(old, source.field.offset, bits, value); };
  if (source.kind == Kind::Scalar) {
    const u64 old = readScalar(c.wave, source.number, width);
    writeScalar(c.wave, source.number, width, place(old, operandValue(type, c.index, 0, c.random)));
  }
  for (int lane = 0; lane < kLanes && source.kind == Kind::Vector; ++lane) {
    const u64 value = operandValue(type, c.index * kLanes + lane, position, c.random);
    writeVector(c.wave, source.number, lane, width,
                place(readVector(c.wave, source.number, lane, width), value));
  }
}

class Reference {
 public:
  Reference(Operation operation, Form form) : operation_(std::move(operation)), form_(std::move(form)) {}

  void operator()(const Wave& in, Outcome out) const {
    u64 flags = 0;
    u64 unknownFlags = 0;
    forActiveLanes(in, [&](int lane) {
      const int from = form_.encoding == Encoding::Dpp ? dppSource(in, lane) : lane;
      if (from == kDisabled) {
        unknownFlags |= u64{1} << lane;
        return;
      }
      LaneResult result = compute(in, lane, from);
      result.defined &= from != Dpp::kUnknownLane;
      flags |= u64{result.flag} << lane;
      unknownFlags |= u64{!result.defined} << lane;
      if (operation_.result != Type::Bool) write(out, lane, result);
    });
    if (operation_.result != Type::Bool && !operation_.hasCarry) return;
    writeMask(out.wave, flags);
    writeMask(out.ignored, unknownFlags);
  }

 private:
  static constexpr int kDisabled = -3;

  int dppSource(const Wave& in, int lane) const {
    const Dpp& dpp = form_.dpp;
    if (!bit(dpp.rowMask, lane / 16) || !bit(dpp.bankMask, lane / 4 % 4)) return kDisabled;
    const int from = dpp.sourceLane(lane);
    if (from == Dpp::kUnknownLane || (from != Dpp::kNoLane && bit(in.exec, from))) return from;
    return dpp.zeroIfMissing ? Dpp::kNoLane : kDisabled;
  }

  bool flushes(Type type) const { return form_.mode == FloatMode::Graphics && type == Type::F32; }

  u64 read(const Wave& in, const Source& source, Type type, int lane) const {
    if (type == Type::Bool) return bit(form_.usesVcc ? in.vcc : readScalar(in, 28, 64), lane);
    const int width = widthOf(type);
    u64 bits = source.constant;
    if (source.kind == Kind::Scalar) bits = readScalar(in, source.number, width);
    if (source.kind == Kind::Vector) bits = lane < 0 ? 0 : readVector(in, source.number, lane, width);
    if (source.field.width < 32) bits = bits >> source.field.offset & lowBits(source.field.width);
    if (source.signExtends) bits = signExtend(bits, source.field.width);
    if (source.absolute) bits &= lowBits(width - 1);
    if (source.negated) bits ^= u64{1} << (width - 1);
    return flushes(type) ? flushDenormal(type, bits) : bits & lowBits(width);
  }

  LaneResult compute(const Wave& in, int lane, int firstSourceLane) const {
    LaneInputs inputs{};
    for (size_t i = 0; i < form_.sources.size(); ++i) {
      inputs[i] = read(in, form_.sources[i], operation_.sources[i], i == 0 ? firstSourceLane : lane);
    }
    LaneResult result = operation_.compute(inputs);
    const Type type = operation_.result;
    if (flushes(type)) {
      // Near the least normal number, the order of rounding, flushing and scaling would matter.
      const double size = std::fabs(toDouble(type, result.bits));
      if (size == 0x1p-126 || (form_.outputScale != 1 && size != 0 && size < 0x1p-124))
        result.defined = false;
      result.bits = flushDenormal(type, roundTo(type, toDouble(type, result.bits) * form_.outputScale));
    }
    if (form_.clamp) result.bits = clampToUnit(type, result.bits);
    return result;
  }

  void write(Outcome out, int lane, LaneResult result) const {
    const int width = widthOf(operation_.result);
    const auto [offset, fieldWidth] = form_.destination;
    u64 bits = result.bits;
    u64 ignored = result.defined ? 0 : ~u64{0};
    if (fieldWidth < 32) {
      const u64 kept = form_.unused == Unused::Preserve ? out.wave.v[0][lane] : 0;
      bits = form_.unused == Unused::SignExtend ? signExtend(bits, fieldWidth) << offset
                                                : withField(kept, offset, fieldWidth, bits);
      if (operation_.has(kUnknownHigh) && offset == 0) ignored |= 0xffff0000;
    }
    writeVector(out.wave, 0, lane, width, bits);
    writeVector(out.ignored, 0, lane, width, ignored);
  }

  void writeMask(Wave& wave, u64 mask) const {
    if (form_.usesVcc) {
      wave.vcc = mask;
    } else {
      writeScalar(wave, 16, 64, mask);
    }
    if (operation_.has(kWritesExec)) wave.exec = mask;
  }

  Operation operation_;
  Form form_;
};

}  // namespace

u64 clampToUnit(Type type, u64 bits) {
  const double value = toDouble(type, bits);
  return roundTo(type, value > 0 ? std::min(value, 1.0) : 0);
}

Row makeRow(const Operation& operation, const Form& form) {
  Row row{instructionText(operation, form), Reference(operation, form)};
  row.prepare = [types = operation.sources, sources = form.sources](Case c) {
    for (int i = 0; i < std::ssize(types); ++i) {
      if (types[i] != Type::Bool) prepareSource(sources[i], types[i], i, c);
    }
  };
  if (isFloat(operation.result)) row.result = operation.result;
  row.tolerance = operation.tolerance;
  row.tolerance.eitherZero |= form.clamp || form.outputScale != 1;
  row.approximate = row.tolerance.ulps > 0;
  row.mode = form.mode;
  return row;
}

}  // namespace wavetank::test
