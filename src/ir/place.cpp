// Gives each floating node a block and a position, after Click, "Global Code Motion, Global Value
// Numbering": as late as its users allow, but outside every loop that it need not be in.
#include <algorithm>
#include <utility>

#include "ir/cfg.h"
#include "ir/passes.h"

namespace wavetank::ir {
namespace {

class Placer {
 public:
  explicit Placer(Function& function)
      : f_(function),
        flow_(function),
        live_(liveNodes(function)),
        floating_(function.blocks.size()),
        parts_(function.nodes.size()),
        emitted_(function.nodes.size()) {}

  void run() {
    chooseBlocks();
    for (uint32_t i = 0; i < f_.blocks.size(); i++) order(BlockId{i});
    compact();
  }

 private:
  bool floats(Value value) const {
    return has(f_[value].op, kPure) && f_[value].op != Op::Const && !isProjection(f_[value].op);
  }

  void chooseBlocks() {
    std::vector<BlockId> latest(f_.nodes.size(), kNoBlock);
    const auto use = [&](Value value, BlockId block) {
      BlockId& common = latest[index(value)];
      common = common == kNoBlock ? block : flow_.commonDominator(common, block);
    };
    for (const Value value : live_) {
      Node& node = f_[value];
      if (isProjection(node.op)) parts_[index(node.args[0])].push_back(value);
      if (has(node.op, kPure)) {
        node.block = kEntryBlock;
        for (const Value operand : node.args) node.block = std::max(node.block, f_[operand].block);
        continue;
      }
      for (size_t i = 0; i < node.args.size(); i++) {
        use(node.args[i], node.op == Op::Phi ? f_[node.block].predecessors[i] : node.block);
      }
    }
    for (size_t i = live_.size(); i-- > 0;) {
      const Value value = live_[i];
      if (!floats(value)) continue;
      Node& node = f_[value];
      const BlockId best = shallowest(node.block, latest[index(value)]);
      if (!staysBeforeBarrier(node, best)) node.block = best;
      floating_[index(node.block)].push_back(value);
      for (const Value operand : node.args) use(operand, node.block);
    }
  }

  // Whatever crosses a barrier goes through memory, and results are mostly fewer than their operands.
  bool staysBeforeBarrier(const Node& node, BlockId later) const {
    const Node& last = f_[f_[node.block].body.back()];
    return last.op == Op::Barrier && node.pc <= last.pc && node.args.size() > 1 &&
           f_[later].predecessors == std::vector{node.block};
  }

  BlockId shallowest(BlockId earliest, BlockId latest) const {
    BlockId best = latest;
    for (BlockId block = latest; block > earliest && flow_.loopDepth(best) > 0;) {
      block = flow_.parent(block);
      if (flow_.loopDepth(block) < flow_.loopDepth(best)) best = block;
    }
    return best;
  }

  // Keeps the order of the machine code, which its compiler chose to need few registers, but puts off
  // plain loads: a CPU hides their latency by itself.
  void order(BlockId block) {
    block_ = block;
    pinned_ = std::move(f_[block].body);
    f_[block].body.clear();
    nextPinned_ = 0;
    std::vector<Value>& floating = floating_[index(block)];
    std::ranges::sort(floating, {}, [&](Value value) { return std::pair(f_[value].pc, value); });
    const auto writesRegister = [&](Value value) {
      return f_[value].op == Op::WriteRegister || f_[value].op == Op::WriteLaneRegister;
    };
    auto next = floating.begin();
    bool sweptLeaves = false;
    for (const Value value : pinned_) {
      if (isPlainLoad(value)) continue;
      // Registers are read before any is written.
      const bool last = has(f_[value].op, kEnds) || writesRegister(value);
      for (; next != floating.end() && (last || f_[*next].pc <= f_[value].pc); ++next) {
        if (!f_[*next].args.empty() || last) emit(*next);
      }
      // A leaf that was passed over may have all its users in other blocks.
      if (last && !std::exchange(sweptLeaves, true)) {
        for (const Value leaf : floating) emit(leaf);
      }
      emit(value);
    }
  }

  bool isPlainLoad(Value value) const {
    return f_[value].op == Op::Load && (f_[value].access().flags & kCoherent) == 0;
  }

  // Something that must stand before `value` and does not yet.
  Value missingBefore(Value value) {
    for (const Value operand : f_[value].args) {
      const Node& node = f_[operand];
      if (node.block == block_ && node.op != Op::Phi && node.op != Op::Const && !emitted_[index(operand)])
        return operand;
    }
    if (has(f_[value].op, kPure)) return kNoValue;
    while (emitted_[index(pinned_[nextPinned_])]) nextPinned_++;
    for (size_t i = nextPinned_; pinned_[i] != value; i++) {
      if (!emitted_[index(pinned_[i])] && !(isPlainLoad(value) && isPlainLoad(pinned_[i]))) return pinned_[i];
    }
    return kNoValue;
  }

  void emit(Value root) {
    std::vector<Value> stack{root};
    while (!stack.empty()) {
      const Value value = stack.back();
      const Value missing = emitted_[index(value)] ? kNoValue : missingBefore(value);
      if (missing != kNoValue) {
        stack.push_back(missing);
        continue;
      }
      stack.pop_back();
      if (emitted_[index(value)]) continue;
      append(value);
      for (const Value part : parts_[index(value)]) append(part);
    }
  }

  void append(Value value) {
    emitted_[index(value)] = true;
    f_[block_].body.push_back(value);
  }

  void compact() {
    std::vector<Value> newId(f_.nodes.size(), kNoValue);
    std::vector<Node> nodes;
    const auto keep = [&](Value& value) {
      newId[index(value)] = static_cast<Value>(nodes.size());
      nodes.push_back(std::move(f_[value]));
      value = newId[index(value)];
    };
    for (Value value : live_) {
      if (f_[value].op != Op::Const) continue;
      f_[value].block = kNoBlock;
      keep(value);
    }
    for (Block& block : f_.blocks) {
      std::ranges::for_each(block.phis, keep);
      std::ranges::for_each(block.body, keep);
    }
    for (Node& node : nodes) {
      for (Value& operand : node.args) operand = newId[index(operand)];
    }
    f_.nodes = std::move(nodes);
  }

  Function& f_;
  ControlFlow flow_;
  std::vector<Value> live_;
  std::vector<std::vector<Value>> floating_;  // by block
  std::vector<std::vector<Value>> parts_;     // by load
  std::vector<bool> emitted_;
  BlockId block_ = kEntryBlock;
  std::vector<Value> pinned_;
  size_t nextPinned_ = 0;
};

}  // namespace

void placeNodes(Function& function) { Placer(function).run(); }

}  // namespace wavetank::ir
