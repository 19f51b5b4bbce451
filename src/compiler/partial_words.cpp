// A loop with several ways out keeps a mask for each, to tell afterwards which lanes took it. As vectors
// those crowd out the loop's own work. As words they cost one scalar instruction for all the running chunks.
#include <algorithm>
#include <set>

#include "compiler/plan.h"

namespace wavetank::compiler {
namespace {

using ir::Op;
using ir::Value;

bool isLogicOrPhi(const Plan& plan, Value value) {
  return plan.isLogicOnMasks(value) ||
         (plan.function[value].op == Op::Phi && plan.function[value].type == ir::Type::Bool);
}

// The masks of a region that neither steer its vectors nor come straight from them.
std::set<Value> findBookkeeping(const Plan& plan, const Region& region) {
  std::set<Value> masks;
  const auto isFromVectors = [&](Value mask) {
    return isPerChunk(plan[mask].form) && region.loop.contains(plan.function[mask].block) &&
           !isLogicOrPhi(plan, mask);
  };
  for (const Value value : region.nodes) {
    if (isPerChunk(plan[value].form) && isLogicOrPhi(plan, value) &&
        std::ranges::none_of(plan[value].operands, isFromVectors))
      masks.insert(value);
  }
  for (const Value user : region.nodes) {
    if (isLogicOrPhi(plan, user) || plan.function[user].op == Op::AnyActive) continue;
    for (const Value operand : plan[user].operands) masks.erase(operand);
  }
  return masks;
}

void convertIfCheaper(Plan& plan, const Region& region) {
  constexpr size_t kOperationsEachCrossing = 2;
  const std::set<Value> words = findBookkeeping(plan, region);
  std::set<Value> crossing;
  for (const Value user : region.nodes) {
    if (!isPerChunk(plan[user].form)) continue;
    for (const Value operand : plan[user].operands) {
      if (words.contains(user) != words.contains(operand) && isPerChunk(plan[operand].form) &&
          region.loop.contains(plan.function[operand].block))
        crossing.insert(operand);
    }
  }
  const auto operations = static_cast<size_t>(
      std::ranges::count_if(words, [&](Value mask) { return plan.isLogicOnMasks(mask); }));
  if (operations <= kOperationsEachCrossing * crossing.size()) return;
  for (const Value mask : crossing) plan[mask].feedsPartial = !words.contains(mask);
  for (const Value mask : words) {
    plan[mask].form = Form::Word;
    plan[mask].isPartial = true;
  }
}

}  // namespace

void findPartialWords(Plan& plan) {
  for (const Region& region : plan.regions) convertIfCheaper(plan, region);
}

}  // namespace wavetank::compiler
