#include "ptx/writer.h"

#include <fmt/format.h>

#include <utility>

namespace wavetank::ptx {

using ir::Type;

Operand number(uint64_t bits) { return bits < 4096 ? std::to_string(bits) : fmt::format("{:#x}", bits); }

Operand memory(std::string_view base, int64_t offset) {
  return offset == 0 ? fmt::format("[{}]", base) : fmt::format("[{}+{}]", base, offset);
}

std::string sized(std::string_view stem, Type type) {
  return std::string(stem) + (type == Type::B64 ? "64" : "32");
}

Operand Writer::fresh(Type type) {
  const char* prefix = type == Type::Bool ? "%p" : type == Type::B32 ? "%r" : "%d";
  return prefix + std::to_string(registerCounts_[static_cast<size_t>(type)]++);
}

std::string Writer::freshLabel() { return "$L" + std::to_string(labelCount_++); }

void Writer::opIf(std::string_view predicate, std::string_view name, Operands operands) {
  if (predicate == kFalse) return;
  text_ += '\t';
  if (predicate != kTrue) text_.append("@").append(predicate).append(" ");
  text_ += name;
  for (const char* separator = " "; const std::string_view operand : operands)
    text_.append(std::exchange(separator, ", ")).append(operand);
  text_ += ";\n";
}

Operand Writer::make(Type type, std::string_view name, Operands sources) {
  Operand result = fresh(type);
  op(name, {result, fmt::to_string(fmt::join(sources, ", "))});
  return result;
}

void Writer::move(Type type, std::string_view to, std::string_view from) {
  op(type == Type::Bool ? "mov.pred" : sized("mov.b", type), {to, from});
}

Operand Writer::both(const Operand& a, const Operand& b) {
  if (a == kTrue || b == kFalse) return b;
  return b == kTrue || a == kFalse ? a : test("and.pred", {a, b});
}

Operand Writer::negate(const Operand& a) {
  if (a == kTrue || a == kFalse) return a == kTrue ? kFalse : kTrue;
  return test("not.pred", {a});
}

Operand Writer::pack(std::string_view low, std::string_view high) {
  return b64("mov.b64", {fmt::format("{{{}, {}}}", low, high)});
}

std::array<Operand, 2> Writer::unpack(std::string_view wide) {
  std::array halves{fresh(Type::B32), fresh(Type::B32)};
  op("mov.b64", {fmt::format("{{{}, {}}}", halves[0], halves[1]), wide});
  return halves;
}

void Writer::callIf(std::string_view predicate, std::string_view result, std::string_view function,
                    Operands arguments) {
  const std::string list = fmt::format("({})", fmt::join(arguments, ", "));
  if (result.empty()) return opIf(predicate, "call", {function, list});
  opIf(predicate, "call", {fmt::format("({})", result), function, list});
}

void Writer::place(std::string_view label) { text_.append(label).append(":\n"); }

void Writer::asideIf(std::string_view predicate, const std::function<void()>& write) {
  if (predicate == kFalse) return;
  const std::string away = freshLabel();
  const std::string back = freshLabel();
  opIf(predicate, "bra", {away});
  place(back);
  std::string usual = std::exchange(text_, {});
  place(away);
  write();
  op("bra", {back});
  asides_ += std::exchange(text_, std::move(usual));
}

std::string Writer::finish() const {
  const auto count = [this](Type type) { return registerCounts_[static_cast<size_t>(type)] + 1; };
  return fmt::format(
      "\t.reg .pred {0}, {1}, %p<{2}>;\n\t.reg .b16 %half;\n\t.reg .b32 %r<{3}>;\n\t.reg .b64 %d<{4}>;\n"
      "\tmov.pred {0}, 1;\n\tmov.pred {1}, 0;\n{5}{6}",
      kTrue, kFalse, count(Type::Bool), count(Type::B32), count(Type::B64), text_, asides_);
}

}  // namespace wavetank::ptx
