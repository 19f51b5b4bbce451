// Finds the lanes in which each value can reach an effect, and drops the choices and the logic that change
// none of those. Unlike `skipMerges` it copies nothing, so it can follow data through every operation.
#include <algorithm>
#include <utility>

#include "ir/evaluate.h"
#include "ir/mask_facts.h"
#include "ir/passes.h"

namespace wavetank::ir {
namespace {

class Demand {
 public:
  explicit Demand(Rewriter& rewriter)
      : g_(rewriter),
        flow_(rewriter.function()),
        facts_(rewriter.function(), flow_),
        bdds_(facts_.bdds()),
        live_(liveNodes(rewriter.function())),
        states_(rewriter.function().nodes.size()) {}

  void run() {
    std::ranges::stable_sort(live_, {}, [&](Value value) { return facts_.rankOf(value); });
    for (const Value value : live_) {
      if (has(g_[value].op, kEffect) || has(g_[value].op, kEnds)) want(value, Bdd::True);
    }
    // Users come first, so only loops bring a value up again.
    while (std::exchange(isAnyOpen_, false)) {
      for (size_t i = live_.size(); i-- > 0;) {
        if (std::exchange(states_[index(live_[i])].isOpen, false)) visit(live_[i]);
      }
    }
    for (const Value value : live_) {
      if (isWanted(value)) redirectOperands(value);
    }
  }

 private:
  struct State {
    Bdd lanes = Bdd::False;
    Value standIn = kNoValue;  // equal to it in those lanes
    uint8_t widenings = 0;
    bool isOpen = false;
  };

  bool isWanted(Value value) const { return states_[index(value)].lanes != Bdd::False; }

  void want(Value value, Bdd lanes) {
    constexpr int kWideningLimit = 8;
    State& state = states_[index(value)];
    if (state.lanes == Bdd::True || state.lanes == lanes) return;
    lanes = bdds_.either(state.lanes, bdds_.upperBound(lanes, facts_.rankOf(value))).value_or(Bdd::True);
    if (lanes == state.lanes) return;
    state.lanes = lanes;
    if (std::exchange(state.isOpen, true)) return;
    if (++state.widenings > kWideningLimit) state.lanes = Bdd::True;
    isAnyOpen_ = true;
  }

  Bdd inside(Bdd lanes, Value mask) { return bdds_.both(lanes, facts_.of(mask)).value_or(lanes); }
  Bdd outside(Bdd lanes, Value mask) { return bdds_.without(lanes, facts_.of(mask)).value_or(lanes); }

  void visit(Value value) {
    const Bdd lanes = states_[index(value)].lanes;
    const Value standIn = states_[index(value)].standIn = findStandIn(value, lanes);
    const Node& node = g_[value];
    if (standIn != kNoValue) {
      if (!g_.constantOf(standIn)) want(standIn, lanes);
    } else if (node.op == Op::Phi) {
      const std::vector<Bdd> incoming = facts_.onTheWayIn(value, lanes);
      for (size_t i = 0; i < incoming.size(); i++) want(node.args[i], incoming[i]);
    } else if (node.op == Op::Select) {
      want(node.args[0], lanes);
      want(node.args[1], inside(lanes, node.args[0]));
      want(node.args[2], outside(lanes, node.args[0]));
    } else if (node.op == Op::And && node.type == Type::Bool) {
      // Only one side may rely on the other.
      const size_t guard = age(node.args[0]) <= age(node.args[1]) ? 0 : 1;
      want(node.args[guard], lanes);
      want(node.args[1 - guard], inside(lanes, node.args[guard]));
    } else {
      for (size_t i = 0; i < node.args.size(); i++) {
        const bool isMasked = isAccess(node.op) && i != 1;
        want(node.args[i], isMasked ? facts_.of(node.args[1]) : isLaneWise(node.op) ? lanes : Bdd::True);
      }
    }
  }

  // Of two masks, the older is likely to be the exec mask.
  std::pair<uint32_t, Value> age(Value mask) const {
    if (g_.is(mask, Op::Not)) mask = g_.arg(mask, 0);
    return {facts_.rankOf(mask), mask};
  }

  Value findStandIn(Value value, Bdd lanes) {
    if (lanes == Bdd::True) return kNoValue;
    if (g_.is(value, Op::Select)) {
      if (inside(lanes, g_.arg(value, 0)) == Bdd::False) return g_.arg(value, 2);
      if (outside(lanes, g_.arg(value, 0)) == Bdd::False) return g_.arg(value, 1);
    }
    if (g_.typeOf(value) != Type::Bool || g_.constantOf(value)) return kNoValue;
    if (inside(lanes, value) == Bdd::False) return g_.boolean(false);
    if (outside(lanes, value) == Bdd::False) return g_.boolean(true);
    if (!g_.is(value, Op::And) && !g_.is(value, Op::Or)) return kNoValue;
    for (const size_t side : {0, 1}) {
      const Value other = g_.arg(value, 1 - side);
      if ((g_.is(value, Op::And) ? outside(lanes, other) : inside(lanes, other)) == Bdd::False)
        return g_.arg(value, side);
    }
    return kNoValue;
  }

  // Not Rewriter::replace: a stand-in serves only the present users, and sharing could find it others.
  void redirectOperands(Value user) {
    for (size_t i = 0; i < g_[user].args.size(); i++) {
      Value operand = g_.arg(user, i);
      while (!g_.constantOf(operand) && states_[index(operand)].standIn != kNoValue)
        operand = states_[index(operand)].standIn;
      if (!g_.constantOf(operand) && !isWanted(operand)) operand = g_.undef(g_.typeOf(operand));
      g_.function()[user].args[i] = operand;
    }
  }

  Rewriter& g_;
  ControlFlow flow_;
  MaskFacts facts_;
  Bdds& bdds_;
  std::vector<Value> live_;
  std::vector<State> states_;
  bool isAnyOpen_ = false;
};

}  // namespace

void dropUnseenWork(Rewriter& rewriter) { Demand(rewriter).run(); }

}  // namespace wavetank::ir
