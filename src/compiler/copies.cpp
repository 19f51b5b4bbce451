// Chooses, within budgets, which code is written more than once: unrolled, interleaved, or for a hoped-for
// case.
#include <algorithm>
#include <map>

#include "compiler/plan.h"

namespace wavetank::compiler {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

// Whether the value is a mask that an earlier block made, and that may differ between lanes.
bool isGuardOf(const Plan& plan, ir::BlockId block, Value value) {
  const Node& node = plan.function[value];
  return node.type == ir::Type::Bool && node.block != block && plan[value].form != Form::Scalar;
}

// Most branches that guard memory keep only a few threads out, or else whole waves.
Value mostUsedGuard(const Plan& plan, ir::BlockId block) {
  std::map<Value, size_t> uses;
  for (const Value value : plan.function[block].body) {
    const Node& node = plan.function[value];
    if (!isAccess(node.op) || plan[value].form == Form::Unused || node.access().space == ir::Space::Private)
      continue;
    const Value mask = node.args[1];
    if (isGuardOf(plan, block, mask)) ++uses[mask];
  }
  if (uses.empty()) return ir::kNoValue;
  return std::ranges::max_element(uses, {}, [](const auto& entry) { return entry.second; })->first;
}

// The last Observe whose answers the segment reads.
Value findAnswered(const Plan& plan, const Segment& segment) {
  for (const auto* nodes : {&segment.chunkNodes, &segment.waveNodes}) {
    const auto found = std::ranges::find_if(nodes->rbegin(), nodes->rend(),
                                            [&](Value value) { return isMostlyZero(plan.function[value]); });
    if (found != nodes->rend()) return plan.function[*found].args[0];
  }
  return ir::kNoValue;
}

// Returns whether the block is checked.
bool hopeForZeros(Plan& plan, ir::BlockId block) {
  const auto isGuard = [&](Value operand) { return isGuardOf(plan, block, operand); };
  bool isChecked = false;
  for (Segment& segment : plan.blocks[index(block)].segments) {
    if (segment.chunkNodes.empty()) continue;
    segment.hopedZeros = findAnswered(plan, segment);
    if (segment.hopedZeros == ir::kNoValue) continue;
    isChecked = true;
    const std::vector<Value>& operands = plan.function[segment.hopedZeros].args;
    if (const auto guard = std::ranges::find_if(operands, isGuard); guard != operands.end())
      segment.hopedFull = *guard;
  }
  return isChecked;
}

// Unrolling pays most where segments are short, and in loops. The budget keeps compile time in bounds.
void chooseUnrolled(Plan& plan) {
  constexpr size_t kBudget = 2400;
  constexpr size_t kLongestMeanSegment = 40;
  constexpr size_t kAccessWeight = 6;
  const ir::ControlFlow flow(plan.function);
  std::vector<std::tuple<int, size_t, size_t>> candidates;
  std::vector<std::tuple<int, size_t, size_t>> longOnes;  // which may still get a second copy
  for (uint32_t i = 0; i < plan.blocks.size(); i++) {
    size_t length = 0;
    for (const Segment& segment : plan.blocks[i].segments) {
      for (const Value value : segment.chunkNodes)
        length += isAccess(plan.function[value].op) ? kAccessWeight : 1;
    }
    const int negatedDepth = -static_cast<int>(flow.loopDepth(ir::BlockId{i}));
    if (length <= kLongestMeanSegment * plan.blocks[i].segments.size())
      candidates.emplace_back(negatedDepth, length * plan.chunks(), i);
    else if (negatedDepth != 0)
      longOnes.emplace_back(negatedDepth, length, i);
  }
  std::ranges::sort(candidates);
  // Code between calls keeps its values in memory whatever is done here.
  const bool isBetweenCalls =
      std::ranges::any_of(plan.function.nodes, [](const Node& node) { return node.op == Op::Jump; });
  size_t left = isBetweenCalls ? 0 : kBudget;

  for (const auto& [negatedDepth, cost, block] : candidates) {
    if (cost > left) continue;
    left -= cost;
    BlockPlan& chosen = plan.blocks[block];
    // No register outlasts an Observe, so the segments may as well meet in the frame.
    if (hopeForZeros(plan, ir::BlockId{static_cast<uint32_t>(block)})) {
      for (Segment& segment : chosen.segments) segment.isUnrolled = true;
      continue;
    }
    chosen.isUnrolled = true;
    chosen.hopedFull = mostUsedGuard(plan, ir::BlockId{static_cast<uint32_t>(block)});
    // Values that pass between its segments have no place in the frame.
    chosen.isMaskedCopyUnrolled = std::ranges::count_if(chosen.segments, [](const Segment& each) {
                                    return !each.chunkNodes.empty();
                                  }) > 1;
  }
  std::ranges::sort(longOnes);
  for (const auto& [negatedDepth, cost, block] : longOnes) {
    if (cost <= left && hopeForZeros(plan, ir::BlockId{static_cast<uint32_t>(block)})) left -= cost;
  }
}

// A long run of arithmetic is mostly one chain of results. A second chunk beside it fills the gaps.
void chooseInterleaved(Plan& plan) {
  constexpr size_t kBudget = 2000;
  constexpr size_t kShortest = 48;
  constexpr size_t kOperationsEachAccess = 12;
  size_t left = kBudget;
  for (BlockPlan& block : plan.blocks) {
    for (Segment& segment : block.segments) {
      const auto length = static_cast<size_t>(std::ranges::count_if(
          segment.chunkNodes, [&](Value value) { return plan[value].flush != Flush::Needless; }));
      const auto accesses = static_cast<size_t>(std::ranges::count_if(
          segment.chunkNodes, [&](Value value) { return isAccess(plan.function[value].op); }));
      // Where registers allow, the chunks of one access go together, and so meet memory in order.
      if (plan.hasMaskRegisters && (block.isUnrolled || segment.isUnrolled) && accesses != 0 &&
          length < kShortest)
        segment.interleave = 4;
      if (length < kShortest || accesses * kOperationsEachAccess > length || length > left) continue;
      segment.interleave = 2;
      left -= length;
    }
  }
}

}  // namespace

void chooseCopies(Plan& plan) {
  chooseUnrolled(plan);
  chooseInterleaved(plan);
}

}  // namespace wavetank::compiler
