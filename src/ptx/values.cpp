#include "ptx/values.h"

#include <fmt/format.h>

#include "ptx/launch_block.h"

namespace wavetank::ptx {

using ir::Node;
using ir::Op;
using ir::Type;
using ir::Value;

Values::Values(Kernel& kernel, const ir::Function& function, const Facts& facts)
    : kernel(kernel),
      writer(kernel.writer()),
      function(function),
      facts(facts),
      homes_(function.nodes.size()) {}

std::span<const uint32_t> Values::halvesOf(Value value) const {
  static constexpr std::array<uint32_t, 2> kHalves{0, 1};
  if (knowledge != nullptr) return std::span(kHalves).subspan(regionHalf, 1);
  return std::span(kHalves).first(facts.isPaired(value) ? 2 : 1);
}

const Operand& Values::home(Value value, uint32_t half) {
  Operand& name = homes_[index(value)][facts.isPaired(value) ? half : 0];
  if (name.empty()) name = writer.fresh(function[value].type);
  return name;
}

Operand Values::read(Value value, uint32_t half) {
  const Node& node = function[value];
  if (node.type != Type::Bool) return node.op == Op::Const ? number(node.imm) : home(value, half);
  if (node.op == Op::Const) return node.imm != 0 ? kTrue : kFalse;
  const std::optional<bool> truth = knowledge != nullptr ? knowledge->truthOf(value) : std::nullopt;
  return truth ? Operand(*truth ? kTrue : kFalse) : home(value, half);
}

// `neg` and `abs` cost nothing before another operation, but may change a NaN, so their homes use bit masks.
Operand Values::readAsFloat(Value value, uint32_t half) {
  const Node& node = function[value];
  if (node.op == Op::Const)
    return node.type == Type::B64 ? fmt::format("0d{:016X}", node.imm) : fmt::format("0f{:08X}", node.imm);
  if (node.op != Op::FNeg && node.op != Op::FAbs) return home(value, half);
  return writer.make(node.type, sized(node.op == Op::FNeg ? "neg.f" : "abs.f", node.type),
                     {readAsFloat(node.args[0], half)});
}

Operand Values::readInRegister(Value value, uint32_t half) {
  const Node& node = function[value];
  if (node.op != Op::Const) return home(value, half);
  return writer.make(node.type, sized("mov.b", node.type), {number(node.imm)});
}

Operand Values::laneId(uint32_t half) {
  const Operand thread = writer.b32("and.b32", {writer.b32("mov.u32", {"%tid.x"}), number(kWarpSize - 1)});
  return half == 0 ? thread : writer.b32("add.s32", {thread, number(kWarpSize)});
}

}  // namespace wavetank::ptx
