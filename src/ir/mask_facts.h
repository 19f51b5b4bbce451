// How the Bools of a function relate, lane by lane: which masks are equal, nested or disjoint.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/bdd.h"
#include "ir/cfg.h"
#include "ir/ir.h"

namespace wavetank::ir {

// Describes each live Bool as a function of unknowns, such as comparisons. An unknown's rank is
// `rankOf` the first block where it could be computed. The function must be tidy and swept.
class MaskFacts {
 public:
  MaskFacts(const Function& function, const ControlFlow& flow);

  Bdd of(Value mask) const { return facts_[index(mask)]; }
  Bdds& bdds() { return bdds_; }
  const std::vector<Value>& masks() const { return masks_; }  // operands before users

  // The rank of a block's phis; what is computed from them or later in the block ranks one higher.
  static uint32_t rankOf(BlockId block) { return index(block) * 2 + 1; }
  uint32_t rankOf(Value value) const { return ranks_[index(value)]; }

  // For each operand of a phi, the lanes that may become these lanes of the phi.
  std::vector<Bdd> onTheWayIn(Value phi, Bdd lanes);

 private:
  // What a loop's phi is guessed to be, in terms of its value on entry. Each guess is checked by induction
  // and weakened if it fails.
  enum class Guess : uint8_t {
    Paired,  // the entry lanes are shared between this phi and its partner, as "running" and "done"
    Invariant,
    Shrinking,
    Unknown,
  };
  struct LoopPhi {
    Guess guess = Guess::Invariant;
    size_t entry = 0;  // operand positions
    size_t back = 0;
    Value running = kNoValue;  // of a pair
    Value done = kNoValue;
  };

  void orderMasks();
  void makeGuesses(const Loop& loop);
  void describeAll();
  bool weakenGuesses();
  bool holds(Value phi, const LoopPhi& loopPhi);
  std::optional<Bdd> describe(Value mask);
  std::optional<Bdd> describeLoopPhi(Value phi, const LoopPhi& loopPhi);
  std::optional<Bdd> describeJoin(Value phi);
  Bdd unknown(Value mask);
  Bdd incoming(Value phi, size_t position) const { return of(function_[phi].args[position]); }

  const Function& function_;
  const ControlFlow& flow_;
  Bdds bdds_;
  std::vector<Value> masks_;
  std::vector<uint32_t> ranks_;
  std::vector<Bdd> facts_;
  std::vector<Bdd> unknowns_;
  std::unordered_map<Value, LoopPhi> loopPhis_;
};

}  // namespace wavetank::ir
