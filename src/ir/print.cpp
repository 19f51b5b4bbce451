#include "ir/print.h"

#include <fmt/format.h>

#include <array>

namespace wavetank::ir {
namespace {

template <class Enum, size_t size>
std::string_view pick(const std::array<std::string_view, size>& names, Enum which) {
  return static_cast<size_t>(which) < size ? names[static_cast<size_t>(which)] : " unnamed";
}

std::string describeAccess(Access access) {
  static constexpr auto kSpaces = std::to_array<std::string_view>({"global", "local", "private", "flat"});
  static constexpr auto kAtomics = std::to_array<std::string_view>({"",
                                                                    " swap",
                                                                    " compare-swap",
                                                                    " add",
                                                                    " sub",
                                                                    " reverse-sub",
                                                                    " min-s",
                                                                    " max-s",
                                                                    " min-u",
                                                                    " max-u",
                                                                    " and",
                                                                    " or",
                                                                    " xor",
                                                                    " mask-or",
                                                                    " increment",
                                                                    " decrement",
                                                                    " fadd",
                                                                    " fmin",
                                                                    " fmax",
                                                                    " fcompare-swap",
                                                                    " packed-half-add",
                                                                    " packed-bfloat-add"});
  return fmt::format(" [{}{}, {} bytes at {:+}{}]", pick(kSpaces, access.space),
                     pick(kAtomics, access.atomic), access.bytes, access.offset,
                     (access.flags & kCoherent) != 0 ? ", coherent" : "");
}

std::string describeImmediate(const Function& function, const Node& node) {
  static constexpr auto kInputs = std::to_array<std::string_view>(
      {"GroupIdX", "GroupIdY", "GroupIdZ", "WaveInGroup", "WavesInGroup", "LocalIdX", "LocalIdY", "LocalIdZ",
       "LiveLanes", "Arguments", "DispatchPacket", "Queue", "DispatchId", "ImageBase"});
  static constexpr auto kPauses = std::to_array<std::string_view>({"sleep", "poll", "turn"});
  if (isAccess(node.op)) return describeAccess(node.access());
  switch (node.op) {
    case Op::Input: return fmt::format(" {}", pick(kInputs, node.imm));
    case Op::Trap:
      return node.imm < function.traps.size() ? fmt::format(" [{}]", function.traps[node.imm].message) : "";
    case Op::Yield: return fmt::format(" [{}]", pick(kPauses, node.imm));
    case Op::Observe: return fmt::format(" [{:#x}]", node.imm);
    case Op::Part:
    case Op::Answer:
    case Op::LaneAnswer:
    case Op::Fence:
    case Op::Clock:
    case Op::ReadRegister:
    case Op::ReadLaneRegister:
    case Op::WriteRegister:
    case Op::WriteLaneRegister: return fmt::format(" [{}]", node.imm);
    default: return "";
  }
}

// A varying value is written v7, and a uniform one s7.
std::string nameOf(const Function& function, Value value) {
  const Node& node = function[value];
  if (node.op != Op::Const) return fmt::format("{}{}", node.varying ? 'v' : 's', index(value));
  if (node.type == Type::Bool) return node.imm != 0 ? "true" : "false";
  return node.imm < 256 ? fmt::format("{}", node.imm) : fmt::format("{:#x}", node.imm);
}

std::string describe(const Function& function, Value value) {
  static constexpr auto kTypes = std::to_array<std::string_view>({"", ":bool", ":b32", ":b64"});
  const Node& node = function[value];
  std::string text = "  ";
  if (node.type != Type::Void || node.op == Op::Load || node.op == Op::Observe) {
    text += fmt::format("{}{} = ", nameOf(function, value), pick(kTypes, node.type));
  }
  text += name(node.op);
  for (size_t i = 0; i < node.args.size(); i++)
    text += (i == 0 ? " " : ", ") + nameOf(function, node.args[i]);
  return text + describeImmediate(function, node);
}

std::string listBlocks(std::string_view arrow, const std::vector<BlockId>& blocks) {
  std::string text(blocks.empty() ? "" : arrow);
  for (const BlockId block : blocks) text += fmt::format(" b{}", index(block));
  return text;
}

}  // namespace

std::string print(const Function& function) {
  std::string text;
  for (size_t i = 0; i < function.blocks.size(); i++) {
    const Block& block = function.blocks[i];
    text += fmt::format("b{}:{}", i, listBlocks(" from", block.predecessors));
    for (const Value value : block.phis) text += '\n' + describe(function, value);
    for (const Value value : block.body) text += '\n' + describe(function, value);
    text += listBlocks(" ->", block.successors) + '\n';
  }
  return text;
}

}  // namespace wavetank::ir
