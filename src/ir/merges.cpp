// Machine code merges every vector result with the register's old value under the exec mask. Nearly all of
// those merges are invisible to the lanes that later read the register.
#include <deque>
#include <map>

#include "ir/mask_facts.h"
#include "ir/passes.h"

namespace wavetank::ir {
namespace {

bool isLogic(Op op) {
  return op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Not || op == Op::Select;
}

// The deepest equal among the masks that `mask` is made from; those are at hand wherever it is.
Value findEqualPart(const Rewriter& graph, const MaskFacts& facts, Value mask) {
  constexpr size_t kSearchLimit = 40;
  std::vector<Value> parts{mask};
  Value equal = mask;
  for (size_t next = 0; next < parts.size() && next < kSearchLimit; next++) {
    const Value part = parts[next];
    if (facts.of(part) == facts.of(mask)) equal = part;
    if (isLogic(graph[part].op)) parts.insert(parts.end(), graph[part].args.begin(), graph[part].args.end());
  }
  return equal;
}

class MergeSkipper {
 public:
  explicit MergeSkipper(Rewriter& rewriter)
      : g_(rewriter), flow_(rewriter.function()), facts_(rewriter.function(), flow_), bdds_(facts_.bdds()) {}

  void run() {
    // The facts are about the graph as it stands, so nothing is replaced until the end.
    std::vector<std::pair<Value, Value>> replacements;
    for (const Value value : liveNodes(g_.function())) {
      if (!g_.is(value, Op::Active)) continue;
      replacements.emplace_back(value, under(g_.arg(value, 0), facts_.of(g_.arg(value, 1)), 0));
    }
    for (; !openPhis_.empty(); openPhis_.pop_front()) complete(openPhis_.front());
    for (const auto& [from, to] : replacements) g_.replace(from, to);
  }

 private:
  struct Variant {
    Value original;
    Value phi;
    Bdd lanes;
  };

  // Something equal to `value` in `lanes`.
  Value under(Value value, Bdd lanes, int depth) {
    constexpr int kDepthLimit = 200;
    if (lanes == Bdd::False) return g_.undef(g_.typeOf(value));
    if (lanes == Bdd::True || depth > kDepthLimit) return value;
    if (g_.typeOf(value) == Type::Bool) return maskUnder(value, lanes, depth);
    const Op op = g_[value].op;
    if (op == Op::Active && bdds_.implies(lanes, facts_.of(g_.arg(value, 1)))) {
      return under(g_.arg(value, 0), lanes, depth + 1);
    }
    if (op != Op::Select && op != Op::Phi) return value;
    if (const auto known = known_.find({value, lanes}); known != known_.end()) return known->second;
    const Value result = op == Op::Phi ? phiUnder(value, lanes) : selectUnder(value, lanes, depth);
    return known_[{value, lanes}] = result;
  }

  Value selectUnder(Value select, Bdd lanes, int depth) {
    const Bdd condition = facts_.of(g_.arg(select, 0));
    if (bdds_.implies(lanes, condition)) return under(g_.arg(select, 1), lanes, depth + 1);
    // An Active condition is a choice that the program made, not a merge.
    if (g_.is(g_.arg(select, 0), Op::Active)) return select;
    const Bdd rest = bdds_.without(lanes, condition).value_or(lanes);
    const Value old = under(g_.arg(select, 2), rest, depth + 1);
    if (bdds_.excludes(lanes, condition)) return old;
    g_.setPc(g_[select].pc);
    return g_.op(Op::Select, g_.arg(select, 0), g_.arg(select, 1), old);
  }

  Value maskUnder(Value mask, Bdd lanes, int depth) {
    if (bdds_.implies(lanes, facts_.of(mask))) return g_.boolean(true);
    if (bdds_.excludes(lanes, facts_.of(mask))) return g_.boolean(false);
    if (!g_.is(mask, Op::And) && !g_.is(mask, Op::Or)) return mask;
    for (const size_t position : {0, 1}) {
      const Bdd operand = facts_.of(g_.arg(mask, position));
      const bool neutral =
          g_.is(mask, Op::And) ? bdds_.implies(lanes, operand) : bdds_.excludes(lanes, operand);
      if (neutral) return under(g_.arg(mask, 1 - position), lanes, depth + 1);
    }
    return mask;
  }

  Value phiUnder(Value phi, Bdd lanes) {
    constexpr size_t kVariantLimit = 4;
    const BlockId block = g_[phi].block;
    lanes = bdds_.upperBound(lanes, MaskFacts::rankOf(block));
    if (lanes == Bdd::True) return phi;
    std::vector<Variant>& variants = variants_[phi];
    for (const Variant& variant : variants) {
      if (bdds_.implies(lanes, variant.lanes)) return variant.phi;
    }
    if (variants.size() == kVariantLimit) return phi;
    g_.setPc(g_[phi].pc);
    variants.push_back({phi, g_.addPhi(block, g_.typeOf(phi)), lanes});
    openPhis_.push_back(variants.back());
    return variants.back().phi;
  }

  void complete(Variant variant) {
    const std::vector<Bdd> wanted = facts_.onTheWayIn(variant.original, variant.lanes);
    for (size_t position = 0; position < wanted.size(); position++) {
      const Value operand = under(g_.arg(variant.original, position), wanted[position], 0);
      g_.function()[variant.phi].args.push_back(operand);
    }
  }

  Rewriter& g_;
  ControlFlow flow_;
  MaskFacts facts_;
  Bdds& bdds_;
  std::map<std::pair<Value, Bdd>, Value> known_;
  std::unordered_map<Value, std::vector<Variant>> variants_;
  std::deque<Variant> openPhis_;
};

}  // namespace

void simplifyMasks(Rewriter& rewriter) {
  const ControlFlow flow(rewriter.function());
  const MaskFacts facts(rewriter.function(), flow);
  for (const Value mask : facts.masks()) {
    const Bdd fact = facts.of(mask);
    if (rewriter.is(mask, Op::Undef)) continue;
    const bool isConstant = fact == Bdd::True || fact == Bdd::False;
    rewriter.replace(mask,
                     isConstant ? rewriter.boolean(fact == Bdd::True) : findEqualPart(rewriter, facts, mask));
  }
}

void skipMerges(Rewriter& rewriter) { MergeSkipper(rewriter).run(); }

}  // namespace wavetank::ir
