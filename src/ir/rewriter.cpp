#include "ir/rewriter.h"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/cfg.h"
#include "ir/simplify.h"

namespace wavetank::ir {

std::vector<Value> liveNodes(const Function& function) {
  std::vector<Value> order;
  std::vector<bool> seen(function.nodes.size());
  std::vector<Value> roots;
  for (const Block& block : function.blocks) {
    for (const Value value : block.body) {
      if (has(function[value].op, kEffect) || has(function[value].op, kEnds)) roots.push_back(value);
    }
  }
  std::vector<std::pair<Value, size_t>> stack;
  const auto enter = [&](Value value) {
    if (seen[index(value)]) return;
    seen[index(value)] = true;
    const Node& node = function[value];
    if (node.op == Op::Phi) roots.insert(roots.end(), node.args.begin(), node.args.end());
    stack.emplace_back(value, node.op == Op::Phi ? node.args.size() : 0);
  };
  for (size_t next = 0; next < roots.size(); next++) {
    enter(roots[next]);
    while (!stack.empty()) {
      auto& [value, position] = stack.back();
      if (position < function[value].args.size()) {
        enter(function[value].args[position++]);
      } else {
        order.push_back(value);
        stack.pop_back();
      }
    }
  }
  return order;
}

void Rewriter::replace(Value from, Value to) {
  from = current(from);
  to = current(to);
  if (from == to) return;
  replacements_.resize(function().nodes.size(), kNoValue);
  replacements_[index(from)] = to;
  changed_ = true;
}

Value Rewriter::current(Value value) {
  Value last = value;
  while (index(last) < replacements_.size() && replacements_[index(last)] != kNoValue) {
    last = replacements_[index(last)];
  }
  while (value != last) value = std::exchange(replacements_[index(value)], last);
  return last;
}

Value Rewriter::makePhi(BlockId block, Type type, const std::function<Value(size_t)>& incoming) {
  std::vector<Value> operands(function()[block].predecessors.size());
  for (size_t position = 0; position < operands.size(); position++) operands[position] = incoming(position);
  const Value phi = addPhi(block, type);
  function()[phi].args = std::move(operands);
  openPhis_.push_back(phi);
  return phi;
}

void Rewriter::sweep(const Rule& rule) {
  // Rules only ever help, so a function that is slow to settle may be left as it is.
  constexpr int kSweepsWithRule = 12;
  for (int count = 0;; count++) {
    rule_ = rule && count < kSweepsWithRule ? &rule : nullptr;
    changed_ = false;
    sweepOnce();
    if (!changed_) dropDeadNodes();
    if (!tidyBlocks(function()) && !changed_) return;
  }
}

void Rewriter::sweepOnce() {
  done_.clear();
  openPhis_.clear();
  for (uint32_t i = 0; i < function().blocks.size(); i++) {
    prunePhis(BlockId{i});
    std::erase_if(function().blocks[i].body, [&](Value value) {
      // A load's operands count only if one of its Parts is reached.
      if (!is(value, Op::Load)) updateOperands(value);
      return is(value, Op::Store) && isConstant(arg(value, 1), 0);
    });
  }
  while (!openPhis_.empty()) {
    const Value phi = openPhis_.back();
    openPhis_.pop_back();
    updateOperands(phi);
  }
}

void Rewriter::dropDeadNodes() {
  std::vector<bool> live(function().nodes.size());
  for (const Value value : liveNodes(function())) live[index(value)] = true;
  const auto isDead = [&](Value value) { return !live[index(value)]; };
  keepOnly(live);
  for (Block& block : function().blocks) {
    std::erase_if(block.phis, isDead);
    std::erase_if(block.body, isDead);
  }
}

void Rewriter::updateOperands(Value user) {
  for (size_t position = 0; position < function()[user].args.size(); position++) {
    const Value operand = visit(arg(user, position));
    function()[user].args[position] = operand;
  }
}

Value Rewriter::visit(Value root) {
  root = current(root);
  if (isDone(root)) return root;
  std::vector<Value>& stack = visiting_;
  stack.assign(1, root);
  while (!stack.empty()) {
    const Value value = stack.back() = current(stack.back());
    if (isDone(value)) {
      stack.pop_back();
      continue;
    }
    const size_t depth = stack.size();
    if (is(value, Op::Phi)) {
      openPhis_.push_back(value);
    } else {
      for (const Value operand : function()[value].args) {
        if (!isDone(current(operand))) stack.push_back(operand);
      }
    }
    if (stack.size() > depth) continue;
    if (index(value) >= done_.size()) done_.resize(function().nodes.size());
    done_[index(value)] = true;
    replace(value, remake(value));
  }
  return current(root);
}

Value Rewriter::remake(Value value) {
  Node& node = function()[value];
  if (node.op == Op::Phi || node.args.empty()) return value;
  if (!has(node.op, kPure)) {
    for (Value& operand : node.args) operand = current(operand);
    return value;
  }
  Operands operands{};
  std::ranges::transform(node.args, operands.begin(), [&](Value operand) { return current(operand); });
  const auto updated = std::span(operands).first(node.args.size());
  setPc(node.pc);
  const Value remade = current(make(node.op, node.type, updated, node.imm));
  if (remade != value) return remade;
  std::ranges::copy(updated, function()[value].args.begin());
  return rule_ != nullptr ? (*rule_)(value) : value;
}

// The one value that reaches `phi` through a small web of phis, if there is just one.
Value Rewriter::onlySource(Value phi) {
  constexpr size_t kLargestWeb = 24;
  std::vector<Value> web{phi};
  Value source = kNoValue;
  for (size_t next = 0; next < web.size(); next++) {
    for (Value operand : function()[web[next]].args) {
      operand = current(operand);
      if (operand == source || std::ranges::find(web, operand) != web.end()) continue;
      // Only a later phi can be part of a cycle through this one.
      const bool later = is(operand, Op::Phi) && function()[operand].block > function()[phi].block;
      if (later && web.size() < kLargestWeb) {
        web.push_back(operand);
      } else if (std::exchange(source, operand) != kNoValue) {
        return kNoValue;
      }
    }
  }
  return source != kNoValue ? source : undef(typeOf(phi));
}

// A constant is at hand everywhere, so it may stand in for Undef.
Value Rewriter::onlyConstant(Value phi) {
  Value constant = kNoValue;
  for (Value operand : function()[phi].args) {
    operand = current(operand);
    if (operand == phi || operand == constant || is(operand, Op::Undef)) continue;
    if (!constantOf(operand) || constant != kNoValue) return kNoValue;
    constant = operand;
  }
  return constant;
}

void Rewriter::prunePhis(BlockId block) {
  std::map<std::vector<Value>, Value> twins;
  for (const Value phi : std::vector(function()[block].phis)) {
    if (current(phi) != phi) continue;
    Value same = onlySource(phi);
    if (same == kNoValue) same = onlyConstant(phi);
    if (same == kNoValue) {
      std::vector<Value> operands = function()[phi].args;
      for (Value& operand : operands) operand = current(operand) == phi ? kNoValue : current(operand);
      same = twins.emplace(std::move(operands), phi).first->second;
    }
    replace(phi, same);
  }
  std::erase_if(function()[block].phis, [&](Value phi) { return current(phi) != phi; });
}

}  // namespace wavetank::ir
