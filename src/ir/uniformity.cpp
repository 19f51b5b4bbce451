// Finds the values that are the same in every lane, and makes more of them.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ir/cfg.h"
#include "ir/passes.h"

namespace wavetank::ir {
namespace {

bool variesByItself(const Node& node) {
  if (node.op == Op::Input) return isLocalId(static_cast<Input>(node.imm));
  if (node.op == Op::Load) return node.access().space == Space::Private || node.access().space == Space::Flat;
  return has(node.op, kVarying);
}

// Which masks are known to have an active lane, from the branches that lead to a block.
class Occupancy {
 public:
  explicit Occupancy(const Function& function) : function_(function), flow_(function) {
    for (const Block& block : function.blocks) {
      const Node& end = function[block.body.back()];
      if (end.op != Op::Branch) continue;
      const Node& test = function[end.args[0]];
      if (test.op == Op::Any || test.op == Op::AnyActive) proofs_.emplace(test.args[0], block.successors[0]);
    }
  }

  bool isOccupied(Value mask, BlockId block) {
    assumed_.clear();
    return prove(mask, block);
  }

 private:
  bool prove(Value mask, BlockId block) {
    constexpr size_t kSearchLimit = 24;
    const Node& node = function_[mask];
    if (node.op == Op::Const) return node.imm != 0;
    if (node.op == Op::LaneMask) {
      const Node& bits = function_[node.args[0]];
      if (bits.op == Op::Input && static_cast<Input>(bits.imm) == Input::LiveLanes) return true;
    }
    const auto [first, last] = proofs_.equal_range(mask);
    if (std::any_of(first, last, [&](const auto& proof) { return flow_.dominates(proof.second, block); }))
      return true;
    if (node.op != Op::Phi || assumed_.size() > kSearchLimit) return false;
    // By induction: any failure fails the whole proof.
    if (std::ranges::find(assumed_, mask) != assumed_.end()) return true;
    assumed_.push_back(mask);
    for (size_t position = 0; position < node.args.size(); position++) {
      if (!prove(node.args[position], function_[node.block].predecessors[position])) return false;
    }
    return true;
  }

  const Function& function_;
  ControlFlow flow_;
  std::unordered_multimap<Value, BlockId> proofs_;
  std::vector<Value> assumed_;
};

class UniformRewrites {
 public:
  UniformRewrites(Rewriter& rewriter, bool keepsLoadMasks)
      : g_(rewriter), occupancy_(rewriter.function()), keepsLoadMasks_(keepsLoadMasks) {
    markVarying(g_.function());
    known_ = g_.function().nodes.size();
  }

  bool run() {
    for (const Value value : liveNodes(g_.function())) {
      g_.setPc(g_[value].pc);
      if (g_.is(value, Op::Branch)) setOperand(value, 0, withOccupancy(g_.arg(value, 0), g_[value].block, 0));
      if (g_.is(value, Op::Load)) unmaskLoad(value);
      const Value simpler = simplify(value);
      changed_ |= simpler != value;
      g_.replace(value, simpler);
    }
    return changed_;
  }

 private:
  bool isUniform(Value value) const { return index(value) < known_ && !g_[value].varying; }

  void setOperand(Value user, size_t position, Value operand) {
    changed_ |= std::exchange(g_.function()[user].args[position], operand) != operand;
  }

  // If some lane loads from a uniform address, all may.
  void unmaskLoad(Value load) {
    if (variesByItself(g_[load]) || !isUniform(g_.arg(load, 0)) || isUniform(g_.arg(load, 1))) return;
    const bool cannotFault = g_[load].access().space == Space::Local && !keepsLoadMasks_;
    if (cannotFault || occupancy_.isOccupied(g_.arg(load, 1), g_[load].block))
      setOperand(load, 1, g_.boolean(true));
  }

  Value withOccupancy(Value condition, BlockId block, int depth) {
    const Op op = g_[condition].op;
    if (op == Op::Any && occupancy_.isOccupied(g_.arg(condition, 0), block)) return g_.boolean(true);
    if (depth > 3 || (op != Op::Not && op != Op::And && op != Op::Or)) return condition;
    const Value first = withOccupancy(g_.arg(condition, 0), block, depth + 1);
    if (op == Op::Not) return g_.op(op, first);
    return g_.op(op, first, withOccupancy(g_.arg(condition, 1), block, depth + 1));
  }

  Value simplify(Value value) {
    switch (const Op op = g_[value].op) {
      case Op::Any:
      case Op::AnyActive: {
        const Value mask = g_.arg(value, 0);
        if (isUniform(mask)) return mask;
        // Uniform branches are compiled as a test of exec & condition.
        for (const size_t side : {0, 1}) {
          if (op != Op::Any || !g_.is(mask, Op::And) || !isUniform(g_.arg(mask, side))) continue;
          return g_.op(Op::And, g_.op(Op::Any, g_.arg(mask, 1 - side)), g_.arg(mask, side));
        }
        return value;
      }
      case Op::Ballot:
        return isUniform(g_.arg(value, 0))
                   ? g_.op(Op::Select, {g_.arg(value, 0), g_.b64(UINT64_MAX), g_.b64(0)})
                   : value;
      case Op::ReadLane:
      case Op::Shuffle:
        if (isUniform(g_.arg(value, 0))) return g_.arg(value, 0);
        return isUniform(g_.arg(value, 1)) ? g_.op(Op::ReadLane, g_.arg(value, 0), g_.arg(value, 1)) : value;
      case Op::Phi: return splitPointer(value);
      default: return value;
    }
  }

  // A pointer that every lane steps by the same amount is its start plus a uniform distance.
  Value splitPointer(Value phi) {
    if (g_.typeOf(phi) != Type::B64 || isUniform(phi) || g_[phi].args.size() != 2) return phi;
    const auto& predecessors = g_.function()[g_[phi].block].predecessors;
    const size_t back = predecessors[0] >= g_[phi].block ? 0 : 1;
    const Value next = g_.arg(phi, back);
    if (predecessors[1 - back] >= g_[phi].block || !g_.is(next, Op::Add)) return phi;
    const size_t side = g_.arg(next, 0) == phi ? 0 : 1;
    const Value step = g_.arg(next, 1 - side);
    if (g_.arg(next, side) != phi || !isUniform(step)) return phi;
    const Value distance = g_.makePhi(g_[phi].block, Type::B64, [&](size_t) { return g_.b64(0); });
    const Value further = g_.op(Op::Add, distance, step);
    g_.function()[distance].args[back] = further;
    return g_.op(Op::Add, g_.arg(phi, 1 - back), distance);
  }

  Rewriter& g_;
  Occupancy occupancy_;
  bool keepsLoadMasks_;
  size_t known_ = 0;
  bool changed_ = false;
};

}  // namespace

void markVarying(Function& function) {
  const std::vector<Value> live = liveNodes(function);
  std::vector<std::vector<Value>> users(function.nodes.size());
  std::vector<Value> work;
  for (const Value value : live) {
    Node& node = function[value];
    node.varying = variesByItself(node);
    if (node.varying) work.push_back(value);
    if (has(node.op, kUniform)) continue;
    for (const Value operand : node.args) users[index(operand)].push_back(value);
  }
  while (!work.empty()) {
    const Value value = work.back();
    work.pop_back();
    for (const Value user : users[index(value)]) {
      if (!std::exchange(function[user].varying, true)) work.push_back(user);
    }
  }
}

void exploitUniformity(Rewriter& rewriter, bool keepsLoadMasks) {
  // Each round can show more to be uniform: a load's result, and then the loads that it addresses.
  constexpr int kRounds = 5;
  for (int round = 0; round < kRounds && UniformRewrites(rewriter, keepsLoadMasks).run(); round++)
    rewriter.sweep();
}

}  // namespace wavetank::ir
