// Decides which values pass through the wave's frame. Values that are kept whole stay in registers within
// a block or region, and per-chunk ones within a segment, an unrolled block or a region.
#include <algorithm>

#include "compiler/plan.h"

namespace wavetank::compiler {
namespace {

using engine::SlotNeeds;
using ir::BlockId;
using ir::Op;
using ir::Value;

class FrameLayout {
 public:
  explicit FrameLayout(Plan& plan) : plan_(plan), f_(plan.function), segmentOf_(plan.values.size()) {
    for (const BlockPlan& block : plan.blocks) {
      for (uint32_t i = 0; i < block.segments.size() && !block.isUnrolled; i++) {
        for (const Value value : block.segments[i].chunkNodes) segmentOf_[index(value)] = i;
      }
    }
  }

  void run() {
    for (uint32_t i = 0; i < plan_.values.size(); i++) markOperands(Value{i});
    SlotNeeds needs;
    for (uint32_t i = 0; i < plan_.values.size(); i++) needs.bytes.push_back(bytesOf(Value{i}));
    needs.phis.resize(f_.blocks.size());
    needs.steps.resize(f_.blocks.size());
    for (const Region& region : plan_.regions)
      needs.steps[index(region.loop.header)] = {{region.inputs, region.outputs}};
    for (size_t i = 0; i < f_.blocks.size(); i++) {
      if (plan_.blocks[i].region) continue;
      std::ranges::copy_if(f_.blocks[i].phis, std::back_inserter(needs.phis[i]),
                           [&](Value phi) { return plan_[phi].hasSlot; });
      needs.steps[i] = stepsOf(i);
    }
    plan_.slots = engine::assignSlots(f_, needs);
  }

 private:
  std::optional<size_t> regionOf(BlockId block) const { return plan_.blocks[index(block)].region; }

  void markOperands(Value user) {
    const ir::Node& node = f_[user];
    if (plan_[user].form == Form::Unused) return;
    const bool isMoved = node.op == Op::Phi && !regionOf(node.block);
    if (isMoved) plan_[user].hasSlot = true;
    const std::vector<Value>& operands = plan_[user].operands;
    for (size_t i = 0; i < operands.size(); i++) {
      const Value operand = operands[i];

      if (plan_[operand].isRemade || isProjection(node.op)) continue;
      const BlockId home = f_[operand].block;
      const BlockId place = isMoved ? f_[node.block].predecessors[i] : node.block;
      if (regionOf(home) && regionOf(home) == regionOf(place)) continue;
      const bool leavesChunk = home != place || isMoved || !isPerChunk(plan_[user].form) ||
                               plan_.readsAcrossLanes(user, i) ||
                               segmentOf_[index(operand)] != segmentOf_[index(user)];
      plan_[operand].hasSlot |= plan_.isKeptWhole(operand) ? home != place : leavesChunk;
      plan_[operand].needsWord |=
          leavesChunk && isPerChunk(plan_[operand].form) && f_[operand].type == ir::Type::Bool;
    }
  }

  uint32_t bytesOf(Value value) const {
    if (!plan_[value].hasSlot) return 0;
    if (plan_.isKeptWhole(value)) return sizeof(uint64_t);
    if (plan_[value].form == Form::Chunked) return sizeof(uint64_t) * plan_.chunks();
    return bitWidth(f_[value].type) / 8 * ir::kWaveSize;
  }

  std::vector<SlotNeeds::Step> stepsOf(size_t block) const {
    std::vector<SlotNeeds::Step> steps;
    // Values that are kept whole are all read before any is written, at the end of the block.
    SlotNeeds::Step atEnd{f_[f_.blocks[block].body.back()].args, {}};
    for (const Segment& segment : plan_.blocks[block].segments) {
      // What is read across lanes must outlast every chunk.
      SlotNeeds::Step afterChunks;
      for (const auto* nodes : {&segment.waveNodes, &segment.chunkNodes}) {
        for (const Value value : *nodes) {
          // Parts are stored as soon as they are loaded.
          if (f_[value].op != Op::Part) steps.emplace_back();
          const std::vector<Value>& operands = plan_[value].operands;
          for (size_t i = 0; i < operands.size(); i++) {
            SlotNeeds::Step& step = plan_.isKeptWhole(operands[i])     ? atEnd
                                    : plan_.readsAcrossLanes(value, i) ? afterChunks
                                                                       : steps.back();
            step.uses.push_back(operands[i]);
          }
          (plan_.isKeptWhole(value) ? atEnd : steps.back()).results.push_back(value);
        }
      }
      steps.push_back(std::move(afterChunks));
    }
    steps.push_back(std::move(atEnd));
    return steps;
  }

  Plan& plan_;
  const ir::Function& f_;
  std::vector<uint32_t> segmentOf_;  // within the block; 0 throughout an unrolled one
};

}  // namespace

void layOutFrame(Plan& plan) { FrameLayout(plan).run(); }

}  // namespace wavetank::compiler
