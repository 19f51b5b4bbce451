// Finds the loops that each chunk may run by itself.
#include <algorithm>
#include <bit>

#include "compiler/plan.h"
#include "ir/loop_ends.h"

namespace wavetank::compiler {
namespace {

using ir::BlockId;
using ir::Node;
using ir::Op;
using ir::Value;

class RegionFinder {
 public:
  explicit RegionFinder(Plan& plan) : plan_(plan), f_(plan.function), users_(plan.values.size()) {
    for (uint32_t i = 0; i < plan.values.size(); i++) {
      for (const Value operand : plan.values[i].operands) users_[index(operand)].push_back(Value{i});
    }
  }

  void tryLoop(const ir::Loop& loop) {
    if (plan_.blocks[index(loop.header)].region) return;
    Region region;
    region.loop = loop;
    const std::vector<Value> nodes = nodesOf(loop);
    const auto isPerChunkNode = [&](Value value) { return isPerChunk(plan_[value].form); };
    const auto isSeparableNode = [&](Value value) { return isSeparable(value, loop); };
    if (!ir::findOnlyEnds(f_, region.loop, region.entry, region.exit) ||
        !std::ranges::any_of(nodes, isPerChunkNode) || !std::ranges::all_of(nodes, isSeparableNode))
      return;
    findInputsAndOutputs(region, nodes);

    // If chunks take their own ways, there is no one value for the wave.
    const bool diverges =
        std::ranges::any_of(nodes, [&](Value value) { return f_[value].op == Op::AnyActive; });
    if (diverges && !std::ranges::all_of(region.outputs, isPerChunkNode)) return;
    region.interleave = std::ranges::any_of(nodes, [&](Value value) { return walksRows(value, loop); })
                            ? 1
                            : chooseInterleave(nodes, loop);
    for (const BlockId block : loop.blocks) plan_.blocks[index(block)].region = plan_.regions.size();
    region.nodes = nodes;
    plan_.regions.push_back(std::move(region));
  }

 private:
  std::vector<Value> nodesOf(const ir::Loop& loop) const {
    std::vector<Value> nodes;
    for (const BlockId block : loop.blocks) {
      nodes.insert(nodes.end(), f_[block].phis.begin(), f_[block].phis.end());
      nodes.insert(nodes.end(), f_[block].body.begin(), f_[block].body.end());
    }
    std::erase_if(nodes,
                  [&](Value value) { return plan_[value].form == Form::Unused || plan_[value].isRemade; });
    return nodes;
  }

  bool isSeparable(Value value, const ir::Loop& loop) const {
    const Node& node = f_[value];
    switch (node.op) {
      case Op::Goto:
      case Op::Branch:
      case Op::Phi: return true;
      case Op::AnyActive:
        return std::ranges::all_of(users_[index(value)],
                                   [&](Value user) { return f_[user].op == Op::Branch; });
      case Op::Load: return (node.access().flags & ir::kCoherent) == 0;
      case Op::Store: return node.access().space == ir::Space::Private;
      case Op::Permute: return false;
      default: break;
    }
    if (!has(node.op, ir::kPure)) return false;
    if (!plan_.readsAcrossLanes(value, 0)) return true;
    return !isPerChunk(plan_[node.args[0]].form) || !loop.contains(f_[node.args[0]].block);
  }

  void findInputsAndOutputs(Region& region, const std::vector<Value>& nodes) const {
    const auto isOutside = [&](Value value) { return !region.loop.contains(f_[value].block); };
    for (const Value value : nodes) {
      for (const Value operand : plan_[value].operands) {
        if (isOutside(operand) || plan_[operand].isRemade) region.inputs.push_back(operand);
      }
      if (std::ranges::any_of(users_[index(value)], isOutside)) region.outputs.push_back(value);
    }
    std::ranges::sort(region.inputs);
    region.inputs.erase(std::unique(region.inputs.begin(), region.inputs.end()), region.inputs.end());
  }

  // Each lane reads along a row of its own. More rows at a time would push each other out of the cache.
  bool walksRows(Value value, const ir::Loop& loop) const {
    if (f_[value].op != Op::Load || f_[value].access().space != ir::Space::Global) return false;
    return std::ranges::any_of(plan_.addresses.at(value).terms, [&](const Address::Term& term) {
      const Node& start = f_[term.value];
      return start.op == Op::Mul && !loop.contains(start.block) && plan_[term.value].form == Form::Vector &&
             std::ranges::none_of(start.args,
                                  [&](Value factor) { return plan_[factor].form == Form::Vector; });
    });
  }

  // A short loop is a chain of dependent instructions. Several chunks fill the gaps, while registers last.
  uint32_t chooseInterleave(const std::vector<Value>& nodes, const ir::Loop& loop) const {
    constexpr size_t kLongLoop = 48;
    const auto registersOf = [&](Value value) -> uint32_t {
      if (plan_[value].form != Form::Vector || f_[value].type == ir::Type::Bool) return 0;
      return f_[value].type == ir::Type::B64 ? 2 : 1;
    };
    uint32_t carried = 1;
    size_t length = 0;
    bool loads = false;
    for (const Value value : nodes) {
      loads |= f_[value].op == Op::Load && plan_[value].form == Form::Vector;
      if (f_[value].op == Op::Phi && f_[value].block == loop.header) carried += registersOf(value);
      if (plan_[value].form == Form::Vector) length += f_[value].op == Op::Load ? 8 : 1;
    }
    const uint32_t registers = plan_.hasMaskRegisters ? 24 : 12;
    // Arithmetic alone is mostly one chain, however long it is.
    const size_t longest = loads ? 2 * kLongLoop : 8 * kLongLoop;
    const auto most = static_cast<uint32_t>(length > longest ? 1 : length > kLongLoop ? 2 : 4);
    return std::clamp(std::bit_floor(registers / carried), 1U, most);
  }

  Plan& plan_;
  const ir::Function& f_;
  std::vector<std::vector<Value>> users_;
};

}  // namespace

void findRegions(Plan& plan) {
  RegionFinder finder(plan);
  const ir::ControlFlow flow(plan.function);
  for (const ir::Loop& loop : flow.loops()) finder.tryLoop(loop);
}

}  // namespace wavetank::compiler
