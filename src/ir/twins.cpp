// Sharing cannot see that two phis of a loop are equal, since each is computed from itself.
#include <algorithm>

#include "ir/cfg.h"
#include "ir/passes.h"

namespace wavetank::ir {
namespace {

// By induction: they are if their operands are, given that they were before.
bool areTwins(const Graph& g, Value first, Value second) {
  constexpr size_t kSearchLimit = 32;
  std::vector<std::pair<Value, Value>> pairs{{first, second}};
  for (size_t next = 0; next < pairs.size(); next++) {
    const Node& a = g[pairs[next].first];
    const Node& b = g[pairs[next].second];
    const bool isAlike = a.op == b.op && a.type == b.type && a.imm == b.imm &&
                         (a.op == Op::Phi ? a.block == b.block : has(a.op, kPure));
    if (!isAlike || next == kSearchLimit) return false;
    for (size_t i = 0; i < a.args.size(); i++) {
      const std::pair operands(a.args[i], b.args[i]);
      if (a.args[i] != b.args[i] && std::ranges::find(pairs, operands) == pairs.end())
        pairs.push_back(operands);
    }
  }
  return true;
}

}  // namespace

bool joinTwinPhis(Rewriter& rewriter) {
  constexpr size_t kNeighbours = 16;
  const ControlFlow flow(rewriter.function());
  bool joined = false;
  for (const Loop& loop : flow.loops()) {
    const std::vector<Value>& phis = rewriter.function()[loop.header].phis;
    for (size_t i = 1; i < phis.size(); i++) {
      for (size_t other = i - std::min(i, kNeighbours); other < i; other++) {
        if (!areTwins(rewriter, phis[other], phis[i])) continue;
        rewriter.replace(phis[i], phis[other]);
        joined = true;
      }
    }
  }
  return joined;
}

}  // namespace wavetank::ir
