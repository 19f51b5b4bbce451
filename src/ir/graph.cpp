#include "ir/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "ir/evaluate.h"
#include "ir/signature.h"
#include "ir/simplify.h"
#include "support/error.h"

namespace wavetank::ir {

Graph::Graph(Function& function) : function_(function) { rebuildTable(); }

Value Graph::input(Input which) {
  return make(Op::Input, which >= Input::LiveLanes ? Type::B64 : Type::B32, {}, static_cast<uint64_t>(which));
}

Value Graph::op(Op op, std::initializer_list<Value> args) {
  const std::span operands(args);
  bool fits = has(op, kPure) && signature(op).result != Result::Given && !operands.empty() &&
              std::ssize(operands) == signature(op).operands;
  const Type sizing = fits ? typeOf(operands[sizingOperand(op)]) : Type::Void;
  for (size_t i = 0; fits && i < operands.size(); i++)
    fits = typeOf(operands[i]) == operandType(op, i, sizing);
  if (!fits) internalError(fmt::format("wrong operands for {} at {:#x}", name(op), pc_));
  return make(op, resultType(op, sizing), operands, 0);
}

Value Graph::make(Op op, Type type, std::span<const Value> args, uint64_t imm) {
  if (args.empty()) return share(op, type, args, imm);
  Operands operands{kNoValue, kNoValue, kNoValue};
  std::ranges::copy(args, operands.begin());
  if (has(op, kCommutes)) {
    const auto rank = [&](Value value) { return std::pair(constantOf(value).has_value(), value); };
    if (rank(operands[1]) < rank(operands[0])) std::swap(operands[0], operands[1]);
  }
  const Value simpler = simplify(*this, op, type, operands);
  return simpler != kNoValue ? simpler : share(op, type, std::span(operands).first(args.size()), imm);
}

Value Graph::addPhi(BlockId block, Type type) {
  const Value phi = addNode({.op = Op::Phi, .type = type, .block = block, .args = {}});
  function_[block].phis.push_back(phi);
  return phi;
}

Value Graph::addNode(Node node) {
  node.pc = pc_;
  function_.nodes.push_back(std::move(node));
  return static_cast<Value>(function_.nodes.size() - 1);
}

void Graph::keepOnly(const std::vector<bool>& live) {
  for (size_t i = 0; i < live.size(); i++) {
    if (!live[i]) function_.nodes[i] = {.op = Op::End, .args = {}};
  }
  rebuildTable();
}

Value Graph::share(Op op, Type type, std::span<const Value> args, uint64_t imm) {
  if (shared_ * 2 >= table_.size()) rebuildTable();
  Value& slot = slotFor(op, type, args, imm);
  if (slot == kNoValue) {
    slot = addNode({.op = op, .type = type, .imm = imm, .args = {args.begin(), args.end()}});
    shared_++;
  }
  return slot;
}

Value& Graph::slotFor(Op op, Type type, std::span<const Value> args, uint64_t imm) {
  constexpr uint64_t kOddMixer = 0x9e37'79b9'7f4a'7c15;
  uint64_t hash =
      (imm ^ imm >> 32U) * kOddMixer + static_cast<uint64_t>(op) * 4 + static_cast<uint64_t>(type);
  for (const Value arg : args) hash = (hash * kOddMixer) ^ index(arg);
  for (hash = hash * kOddMixer >> 32U;; hash++) {
    Value& slot = table_[hash & (table_.size() - 1)];
    if (slot == kNoValue) return slot;
    const Node& node = function_[slot];
    if (node.op == op && node.type == type && node.imm == imm && std::ranges::equal(node.args, args))
      return slot;
  }
}

void Graph::rebuildTable() {
  shared_ = std::ranges::count_if(function_.nodes, [](const Node& node) { return has(node.op, kPure); });
  table_.assign(std::bit_ceil(shared_ * 4 + 256), kNoValue);
  for (uint32_t i = 0; i < function_.nodes.size(); i++) {
    const Node& node = function_.nodes[i];
    if (has(node.op, kPure)) slotFor(node.op, node.type, node.args, node.imm) = Value{i};
  }
}

}  // namespace wavetank::ir
