// Cuts each block where running its chunks one after another could differ from running them together.
#include <algorithm>

#include "compiler/plan.h"

namespace wavetank::compiler {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

// A bit for each memory that lanes share.
uint32_t sharedMemoriesOf(const Node& access) {
  switch (access.access().space) {
    case ir::Space::Global: return 1;
    case ir::Space::Local: return 2;
    case ir::Space::Flat: return 3;
    default: return 0;
  }
}

class Cutter {
 public:
  explicit Cutter(Plan& plan) : plan_(plan), f_(plan.function), segmentOf_(plan.values.size()) {}

  void cut(const ir::Block& block, std::vector<Segment>& segments) {
    for (const Value phi : block.phis) {
      if (f_[phi].type == ir::Type::Bool && isPerChunk(plan_[phi].form)) plan_[phi].form = Form::Word;
    }
    begin(segments);
    for (const Value value : block.body) {
      if (plan_[value].form == Form::Unused || plan_[value].isRemade) continue;
      if (isLogicOnWords(value)) plan_[value].form = Form::Word;
      if (needsNewSegment(value)) begin(segments);
      add(value, segments.back());
    }
  }

 private:
  void begin(std::vector<Segment>& segments) {
    segments.emplace_back();
    number_++;
    read_ = written_ = 0;
    hasChunkNodes_ = false;
  }

  bool isUnderWay(Value value) const { return segmentOf_[index(value)] == number_; }

  bool isLogicOnWords(Value value) const {
    return plan_.isLogicOnMasks(value) && isPerChunk(plan_[value].form) &&
           std::ranges::none_of(f_[value].args, [&](Value operand) { return isUnderWay(operand); });
  }

  bool needsNewSegment(Value value) const {
    const Node& node = f_[value];
    const std::vector<Value>& operands = plan_[value].operands;
    for (size_t i = 0; i < operands.size(); i++) {
      if (isUnderWay(operands[i]) && (!isPerChunk(plan_[value].form) || plan_.readsAcrossLanes(value, i)))
        return true;
    }
    // It must see what the nodes before it did, and takes away the answers that they read.
    if (node.op == Op::Observe) return hasChunkNodes_;
    if (node.op == Op::Load) return (sharedMemoriesOf(node) & written_) != 0;
    if (isAccess(node.op)) return (sharedMemoriesOf(node) & (read_ | written_)) != 0;
    const bool ordersAccesses = node.op == Op::Fence || node.op == Op::Clock || node.op == Op::Interrupt;
    return ordersAccesses && (read_ | written_) != 0;
  }

  void add(Value value, Segment& segment) {
    const Node& node = f_[value];
    if (has(node.op, ir::kEnds)) return;
    if (!isPerChunk(plan_[value].form)) {
      segment.waveNodes.push_back(value);
      return;
    }
    segment.chunkNodes.push_back(value);
    hasChunkNodes_ = true;
    segmentOf_[index(value)] = number_;
    if (isAccess(node.op)) (node.op == Op::Load ? read_ : written_) |= sharedMemoriesOf(node);
  }

  Plan& plan_;
  const ir::Function& f_;
  std::vector<uint32_t> segmentOf_;  // of per-chunk nodes
  uint32_t number_ = 0;
  bool hasChunkNodes_ = false;
  uint32_t read_ = 0;
  uint32_t written_ = 0;
};

}  // namespace

void cutSegments(Plan& plan) {
  Cutter cutter(plan);
  for (size_t i = 0; i < plan.blocks.size(); i++) {
    if (!plan.blocks[i].region) cutter.cut(plan.function.blocks[i], plan.blocks[i].segments);
  }
}

}  // namespace wavetank::compiler
