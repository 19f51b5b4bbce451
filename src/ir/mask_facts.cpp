#include "ir/mask_facts.h"

#include <algorithm>

#include "ir/rewriter.h"

namespace wavetank::ir {

MaskFacts::MaskFacts(const Function& function, const ControlFlow& flow)
    : function_(function),
      flow_(flow),
      ranks_(function.nodes.size()),
      facts_(function.nodes.size()),
      unknowns_(function.nodes.size()) {
  orderMasks();
  for (const Loop& loop : flow.loops()) makeGuesses(loop);
  constexpr int kRounds = 10;
  for (int round = 0; round < kRounds; round++) {
    describeAll();
    if (!weakenGuesses()) return;
  }
  loopPhis_.clear();
  describeAll();
}

std::vector<Bdd> MaskFacts::onTheWayIn(Value phi, Bdd lanes) {
  const BlockId block = function_[phi].block;
  std::vector<Bdd> ways(function_[phi].args.size(), bdds_.upperBound(lanes, rankOf(flow_.parent(block)) + 1));
  if (lanes == Bdd::True) return ways;
  // Lanes that are inside or outside one of the block's masks were so, too, on the way in.
  for (const Value mask : function_[block].phis) {
    if (function_[mask].type != Type::Bool) continue;
    const bool inside = bdds_.implies(lanes, of(mask));
    if (!inside && !bdds_.excludes(lanes, of(mask))) continue;
    for (size_t position = 0; position < ways.size(); position++) {
      Bdd& way = ways[position];
      const Bdd brought = incoming(mask, position);
      way = (inside ? bdds_.both(way, brought) : bdds_.without(way, brought)).value_or(way);
    }
  }
  return ways;
}

void MaskFacts::orderMasks() {
  for (const Value value : liveNodes(function_)) {
    const Node& node = function_[value];
    uint32_t& rank = ranks_[index(value)];
    if (has(node.op, kPure)) {
      for (const Value operand : node.args) rank = std::max(rank, (ranks_[index(operand)] + 1) & ~1U);
    } else {
      rank = rankOf(node.block) + (node.op == Op::Phi ? 0 : 1);
    }
    if (node.type == Type::Bool) masks_.push_back(value);
  }
  // By rank, a phi also comes after the operands that reach it from above.
  std::ranges::stable_sort(masks_, {}, [&](Value mask) { return ranks_[index(mask)]; });
}

void MaskFacts::makeGuesses(const Loop& loop) {
  const Block& header = function_[loop.header];
  if (header.predecessors.size() != 2) return;
  const size_t back = loop.contains(header.predecessors[0]) ? 0 : 1;
  const size_t entry = 1 - back;
  std::vector<Value> phis;
  std::ranges::copy_if(header.phis, std::back_inserter(phis),
                       [&](Value phi) { return function_[phi].type == Type::Bool; });
  for (const Value phi : phis) loopPhis_[phi] = {.entry = entry, .back = back};

  // A divergent loop ends each turn with running = entering & ~done, and every lane may have entered.
  const auto isPair = [&](Value running, Value done) {
    const auto isNotDone = [&](Value mask) {
      return function_[mask].op == Op::Not && function_[mask].args[0] == function_[done].args[back];
    };
    const Value next = function_[running].args[back];
    return running != done && (isNotDone(next) || (function_[next].op == Op::And &&
                                                   std::ranges::any_of(function_[next].args, isNotDone)));
  };
  for (const Value running : phis) {
    for (const Value done : phis) {
      if (loopPhis_[running].guess == Guess::Paired || loopPhis_[done].guess == Guess::Paired) continue;
      if (!isPair(running, done)) continue;
      loopPhis_[running] = loopPhis_[done] = {Guess::Paired, entry, back, running, done};
    }
  }
}

Bdd MaskFacts::unknown(Value mask) {
  Bdd& variable = unknowns_[index(mask)];
  if (variable == Bdd::False) variable = bdds_.variable(ranks_[index(mask)]);
  return variable;
}

void MaskFacts::describeAll() {
  for (const Value mask : masks_) {
    const std::optional<Bdd> fact = describe(mask);
    facts_[index(mask)] = fact ? *fact : unknown(mask);
  }
}

std::optional<Bdd> MaskFacts::describe(Value mask) {
  const Node& node = function_[mask];
  const auto operand = [&](size_t position) { return of(node.args[position]); };
  switch (node.op) {
    case Op::Const:
    case Op::Undef: return node.imm != 0 ? Bdd::True : Bdd::False;
    case Op::And: return bdds_.both(operand(0), operand(1));
    case Op::Or: return bdds_.either(operand(0), operand(1));
    case Op::Not: return bdds_.without(Bdd::True, operand(0));
    case Op::Xor: {
      const auto inverse = bdds_.without(Bdd::True, operand(1));
      return inverse ? bdds_.choose(operand(0), *inverse, operand(1)) : std::nullopt;
    }
    case Op::Select: return bdds_.choose(operand(0), operand(1), operand(2));
    case Op::Phi: {
      const auto loopPhi = loopPhis_.find(mask);
      return loopPhi != loopPhis_.end() ? describeLoopPhi(mask, loopPhi->second) : describeJoin(mask);
    }
    default: return std::nullopt;
  }
}

std::optional<Bdd> MaskFacts::describeLoopPhi(Value phi, const LoopPhi& loopPhi) {
  switch (loopPhi.guess) {
    case Guess::Paired: {
      const Bdd entering = incoming(loopPhi.running, loopPhi.entry);
      const Bdd running = unknown(loopPhi.running);
      return phi == loopPhi.running ? bdds_.both(entering, running) : bdds_.without(entering, running);
    }
    case Guess::Invariant: return incoming(phi, loopPhi.entry);
    case Guess::Shrinking: return bdds_.both(incoming(phi, loopPhi.entry), unknown(phi));
    default: return std::nullopt;
  }
}

// Whichever way the wave came, the phi lies between the bounds of what it brought.
std::optional<Bdd> MaskFacts::describeJoin(Value phi) {
  const BlockId block = function_[phi].block;
  const uint32_t rank = rankOf(flow_.parent(block)) + 1;
  Bdd upper = Bdd::False;
  Bdd lower = Bdd::True;
  for (size_t position = 0; position < function_[phi].args.size(); position++) {
    if (function_[block].predecessors[position] >= block) return std::nullopt;
    upper = bdds_.either(upper, bdds_.upperBound(incoming(phi, position), rank)).value_or(Bdd::True);
    lower = bdds_.both(lower, bdds_.lowerBound(incoming(phi, position), rank)).value_or(Bdd::False);
  }
  return bdds_.choose(unknown(phi), upper, lower);
}

bool MaskFacts::holds(Value phi, const LoopPhi& loopPhi) {
  switch (loopPhi.guess) {
    case Guess::Paired: {
      const Bdd entering = incoming(loopPhi.running, loopPhi.entry);
      const Bdd done = incoming(loopPhi.done, loopPhi.back);
      return incoming(loopPhi.done, loopPhi.entry) == Bdd::False && bdds_.implies(done, entering) &&
             bdds_.without(entering, done) == incoming(loopPhi.running, loopPhi.back);
    }
    case Guess::Invariant: return incoming(phi, loopPhi.back) == incoming(phi, loopPhi.entry);
    case Guess::Shrinking: return bdds_.implies(incoming(phi, loopPhi.back), incoming(phi, loopPhi.entry));
    default: return true;
  }
}

bool MaskFacts::weakenGuesses() {
  bool weakened = false;
  for (auto& [phi, loopPhi] : loopPhis_) {
    if (holds(phi, loopPhi)) continue;
    loopPhi.guess = loopPhi.guess == Guess::Shrinking ? Guess::Unknown : Guess::Shrinking;
    weakened = true;
  }
  return weakened;
}

}  // namespace wavetank::ir
