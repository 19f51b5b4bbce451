// Code that flushes denormals does so after every operation, which takes four instructions each time. In its
// "denormals are zeros" mode the processor does the same to each operand for nothing. Results are rounded as
// ever, so the bits stay those of the interpreter, which "flush to zero" would not give.
#include <algorithm>

#include "compiler/plan.h"
#include "ir/evaluate.h"

namespace wavetank::compiler {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

bool isArithmetic(Op op) { return op >= Op::FAdd && op <= Op::FRsq; }
bool isComparison(Op op) { return op >= Op::FEq && op <= Op::FUnordered; }
bool isFromInteger(Op op) { return op >= Op::SignedToFloat && op <= Op::UnsignedToDouble; }

// Whether the mode may change the result for a denormal operand.
bool heedsMode(Op op) {
  return isArithmetic(op) || isComparison(op) || (op >= Op::FMin && op <= Op::FRoundEven) ||
         op == Op::FloatToDouble;
}

// Whether the result has the magnitude of one of its operands, masks aside.
bool passesOn(const ir::Function& f, const Node& node) {
  const bool flipsSign = node.op == Op::Xor && node.type == ir::Type::B32 &&
                         f[node.args[1]].op == Op::Const && f[node.args[1]].imm == 1U << 31U;
  return flipsSign || node.op == Op::Select || node.op == Op::Phi || node.op == Op::FNeg ||
         node.op == Op::FAbs;
}

class Denormals {
 public:
  explicit Denormals(const ir::Function& function) : f_(function), users_(f_.nodes.size()) {
    for (uint32_t i = 0; i < users_.size(); i++) {
      for (const Value operand : f_.nodes[i].args) users_[index(operand)].push_back(Value{i});
    }
  }

  bool allowsMode() const {
    std::vector<bool> mayBeDenormal(users_.size());
    std::vector<Value> work;
    for (uint32_t i = 0; i < users_.size(); i++) {
      // The host's code must not run in the mode.
      if (f_.nodes[i].op == Op::Observe || f_.nodes[i].op == Op::Interrupt) return false;
      if (mayMakeDenormal(f_.nodes[i])) work.push_back(Value{i});
    }
    while (!work.empty()) {
      const Value value = work.back();
      work.pop_back();
      if (mayBeDenormal[index(value)]) continue;
      mayBeDenormal[index(value)] = true;
      for (const Value user : users_[index(value)]) {
        if (heedsMode(f_[user].op)) return false;
        if (passesOn(f_, f_[user])) work.push_back(user);
      }
    }
    return true;
  }

  std::vector<std::pair<Value, Flush>> findCheaperFlushes(const Plan& plan) const {
    const std::vector<bool> isExact = findExact();
    std::vector<std::pair<Value, Flush>> cheaper;
    for (uint32_t i = 0; i < users_.size(); i++) {
      const Node& node = f_.nodes[i];
      if (node.op != Op::FlushDenormal) continue;
      if (!isExact[i]) cheaper.emplace_back(Value{i}, Flush::Needless);
      // A product would change a signalling NaN, which no arithmetic gives.
      else if (isArithmetic(f_[node.args[0]].op) && node.type == ir::Type::B32 &&
               plan.values[i].form == Form::Vector)
        cheaper.emplace_back(Value{i}, Flush::ByProduct);
    }
    return cheaper;
  }

 private:
  bool mayMakeDenormal(const Node& node) const {
    if (node.op == Op::Const) {
      return ir::evaluatorFor(Op::FlushDenormal, node.type == ir::Type::B64)(node.imm, 0, 0) != node.imm &&
             node.type != ir::Type::Bool;
    }
    const bool widens = node.op == Op::FloatToDouble || node.op == Op::HalfToFloat;
    return node.type != ir::Type::Bool && node.op != Op::FlushDenormal && !widens &&
           !isFromInteger(node.op) && !passesOn(f_, node);
  }

  // The values for whose zero a denormal may not stand. Arithmetic counts as passing its operands on, since
  // LLVM drops such operations as x * 1.
  std::vector<bool> findExact() const {
    std::vector<bool> isExact(users_.size());
    std::vector<Value> work;
    const auto isTransparent = [&](const Node& node) { return isArithmetic(node.op) || passesOn(f_, node); };
    for (const Node& node : f_.nodes) {
      if (!isTransparent(node) && !isComparison(node.op) && node.op != Op::FlushDenormal)
        work.insert(work.end(), node.args.begin(), node.args.end());
    }
    while (!work.empty()) {
      const Value value = work.back();
      work.pop_back();
      if (isExact[index(value)]) continue;
      isExact[index(value)] = true;
      if (isTransparent(f_[value])) work.insert(work.end(), f_[value].args.begin(), f_[value].args.end());
    }
    return isExact;
  }

  const ir::Function& f_;
  std::vector<std::vector<Value>> users_;
};

}  // namespace

void chooseDenormalMode(Plan& plan) {
  constexpr ptrdiff_t kFewest = 16;  // to pay for changing the mode
  if (std::ranges::count(plan.function.nodes, Op::FlushDenormal, &Node::op) < kFewest) return;
  const Denormals denormals(plan.function);
  if (!denormals.allowsMode()) return;
  const auto cheaper = denormals.findCheaperFlushes(plan);
  if (std::ranges::count_if(cheaper, [&](const auto& each) { return isPerChunk(plan[each.first].form); }) <
      kFewest)
    return;
  plan.zeroesDenormals = true;
  for (const auto& [value, flush] : cheaper) plan[value].flush = flush;
}

}  // namespace wavetank::compiler
