#include "ptx/paths.h"

#include <algorithm>
#include <utility>

namespace wavetank::ptx {
namespace {

using ir::BlockId;
using ir::Node;
using ir::Op;
using ir::Value;

constexpr int kDeepestDerivation = 8;
constexpr size_t kMostCopiedNodes = 20'000;
constexpr size_t kLongestPeeledLoop = 600;
constexpr int kMostWorkInACopy = 4;

class PathFinder {
 public:
  PathFinder(const ir::Function& function, const Region& region) : f_(function), region_(region) {}

  // What a shared step knows only shrinks, so this ends.
  std::vector<Step> run() {
    do {
      lostKnowledge_ = false;
      steps_.clear();
      isFirstTurn_.clear();
      sharedSteps_.clear();
      copiedNodes_ = 0;
      arrive(region_.entry, region_.loop.header, Knowledge(f_, region_), shouldPeel());
      for (uint32_t i = 0; i < steps_.size(); i++) leave(i);
    } while (lostKnowledge_);
    return std::move(steps_);
  }

 private:
  using Key = std::pair<BlockId, bool>;

  // A lane may enter switched off, but never comes round so. A first turn of its own keeps that from the
  // rest.
  bool shouldPeel() const {
    const ir::Block& header = f_[region_.loop.header];
    const auto entersUnknown = [&](Value phi) {
      return f_[phi].type == ir::Type::Bool &&
             f_[f_[phi].args[header.positionOf(region_.entry)]].op != Op::Const;
    };
    size_t size = 0;
    for (const BlockId block : region_.loop.blocks) size += f_[block].body.size();
    return size <= kLongestPeeledLoop && std::ranges::any_of(header.phis, entersUnknown);
  }

  std::optional<bool> directionOf(BlockId block, const Knowledge& known) const {
    const Node& end = f_[f_[block].body.back()];
    return end.op == Op::Branch ? known.truthOf(end.args[0]) : true;
  }

  // Lanes that run different copies no longer run together, so a copy must do next to nothing.
  bool isWorthCopying(BlockId id, const Knowledge& known) const {
    const ir::Block& block = f_[id];
    if (copiedNodes_ > kMostCopiedNodes || !directionOf(id, known)) return false;
    if (std::ranges::any_of(block.predecessors, [&](BlockId from) { return from >= id; })) return false;
    int work = 0;
    for (const Value value : block.body) {
      const Node& node = f_[value];
      if (isAccess(node.op)) return false;
      work += node.op != Op::Select && node.type != ir::Type::Bool && node.type != ir::Type::Void ? 1 : 0;
    }
    return work <= kMostWorkInACopy;
  }

  uint32_t add(BlockId block, const Knowledge& known, bool isFirstTurn) {
    steps_.push_back({block, known});
    isFirstTurn_.push_back(isFirstTurn);
    return steps_.size() - 1;
  }

  uint32_t arrive(BlockId from, BlockId to, Knowledge known, bool isFirstTurn) {
    if (to == region_.exit) return Step::kLeaves;
    known.follow(from, to);
    if (isWorthCopying(to, known)) {
      copiedNodes_ += f_[to].body.size() + f_[to].phis.size();
      return add(to, known, isFirstTurn);
    }
    const Key key{to, isFirstTurn};
    Knowledge& common = common_.try_emplace(key, known).first->second;
    lostKnowledge_ |= common.keepOnlyWhatHoldsIn(known);
    const auto [found, isNew] = sharedSteps_.try_emplace(key);
    if (isNew) found->second = add(to, common, isFirstTurn);
    steps_[found->second].known = common;
    return found->second;
  }

  void leave(uint32_t step) {
    const BlockId id = steps_[step].block;
    const ir::Block& block = f_[id];
    const std::optional<bool> direction = directionOf(id, steps_[step].known);
    for (size_t side = 0; side < block.successors.size(); side++) {
      if (direction == (side != 0)) continue;
      Knowledge known = steps_[step].known;
      if (!direction) known.learn(f_[block.body.back()].args[0], side == 0);
      const BlockId to = block.successors[side];
      const uint32_t next = arrive(id, to, std::move(known), isFirstTurn_[step] && to != region_.loop.header);
      steps_[step].next[side] = next;
    }
  }

  const ir::Function& f_;
  const Region& region_;
  std::map<Key, Knowledge> common_;
  std::map<Key, uint32_t> sharedSteps_;
  std::vector<Step> steps_;
  std::vector<bool> isFirstTurn_;
  size_t copiedNodes_ = 0;
  bool lostKnowledge_ = false;
};

}  // namespace

// A test that was made before the region saw the whole wave.
bool Knowledge::isOwnMask(const Node& node) const {
  return node.op == Op::AnyActive && region_->loop.contains(node.block);
}

std::optional<bool> Knowledge::derive(Value value, int depth) const {
  const Node& node = (*f_)[value];
  if (node.op == Op::Const) return node.imm != 0;
  if (const auto found = truths_.find(value); found != truths_.end()) return found->second;
  if (depth > kDeepestDerivation) return std::nullopt;
  const auto operand = [&](size_t position) { return derive(node.args[position], depth + 1); };
  if (isOwnMask(node)) return operand(0);
  switch (node.op) {
    case Op::Not: {
      const std::optional<bool> a = operand(0);
      return a ? std::optional(!*a) : std::nullopt;
    }
    case Op::And:
    case Op::Or: {
      const bool decisive = node.op == Op::Or;
      const std::optional<bool> a = operand(0);
      if (a == decisive) return a;
      const std::optional<bool> b = operand(1);
      return a || b == decisive ? b : std::nullopt;
    }
    case Op::Xor: {
      const std::optional<bool> a = operand(0);
      const std::optional<bool> b = a ? operand(1) : std::nullopt;
      return b ? std::optional(*a != *b) : std::nullopt;
    }
    case Op::Select: {
      const std::optional<bool> condition = operand(0);
      return condition ? operand(*condition ? 1 : 2) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

void Knowledge::learn(Value value, bool truth) {
  if (truthOf(value)) return;
  truths_[value] = truth;
  const Node& node = (*f_)[value];
  if (isOwnMask(node)) return learn(node.args[0], truth);
  if (node.op == Op::Not) return learn(node.args[0], !truth);
  if (node.op == Op::Select) {
    if (const std::optional<bool> condition = truthOf(node.args[0]))
      learn(node.args[*condition ? 1 : 2], truth);
    return;
  }
  if (node.op != Op::And && node.op != Op::Or && node.op != Op::Xor) return;
  for (const size_t side : {0, 1}) {
    const std::optional<bool> other = truthOf(node.args[1 - side]);
    const bool neutral = node.op == Op::And;
    if (node.op == Op::Xor) {
      if (other) learn(node.args[side], truth != *other);
    } else if (truth == neutral || other == neutral) {
      learn(node.args[side], truth);
    }
  }
}

void Knowledge::follow(BlockId from, BlockId to) {
  const ir::Block& block = (*f_)[to];
  std::map<Value, bool> phis;
  for (const Value phi : block.phis) {
    if ((*f_)[phi].type != ir::Type::Bool) continue;
    if (const std::optional<bool> truth = truthOf((*f_)[phi].args[block.positionOf(from)]))
      phis[phi] = *truth;
  }
  std::erase_if(truths_, [&](const auto& entry) { return (*f_)[entry.first].block == to; });
  truths_.merge(phis);
}

bool Knowledge::keepOnlyWhatHoldsIn(const Knowledge& other) {
  return std::erase_if(truths_,
                       [&](const auto& entry) { return other.truthOf(entry.first) != entry.second; }) != 0;
}

std::vector<Step> findPaths(const ir::Function& function, const Region& region) {
  return PathFinder(function, region).run();
}

}  // namespace wavetank::ptx
