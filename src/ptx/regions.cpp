#include "ptx/regions.h"

#include <algorithm>

#include "ir/loop_ends.h"

namespace wavetank::ptx {
namespace {

using ir::BlockId;
using ir::Node;
using ir::Op;
using ir::Value;

class RegionFinder {
 public:
  explicit RegionFinder(const ir::Function& function) : f_(function), users_(function.nodes.size()) {
    for (uint32_t i = 0; i < f_.nodes.size(); i++) {
      for (const Value operand : f_.nodes[i].args) users_[index(operand)].push_back(Value{i});
    }
  }

  bool isRegion(Region& region) const {
    bool diverges = false;
    for (const BlockId block : region.loop.blocks) {
      for (const auto* values : {&f_[block].phis, &f_[block].body}) {
        for (const Value value : *values) {
          if (!isLaneLocal(value) || leavesUniformResult(value, region.loop)) return false;
          diverges |= f_[value].op == Op::AnyActive;
        }
      }
    }
    return diverges && ir::findOnlyEnds(f_, region.loop, region.entry, region.exit);
  }

 private:
  bool isLaneLocal(Value value) const {
    const Node& node = f_[value];
    switch (node.op) {
      case Op::Goto:
      case Op::Branch:
      case Op::Phi: return true;
      case Op::Yield: return static_cast<ir::Pause>(node.imm) == ir::Pause::Turn;
      case Op::Fence: return static_cast<ir::FenceKind>(node.imm) >= ir::FenceKind::Drain;
      case Op::AnyActive:
        return std::ranges::all_of(users_[index(value)],
                                   [&](Value user) { return f_[user].op == Op::Branch; });
      case Op::Load: return (node.access().flags & ir::kCoherent) == 0;
      case Op::Store: return node.access().space == ir::Space::Private;
      case Op::Shuffle:
      case Op::Permute: return false;
      default: return has(node.op, ir::kPure) && !has(node.op, ir::kUniform);
    }
  }

  bool leavesUniformResult(Value value, const ir::Loop& loop) const {
    return !f_[value].varying && std::ranges::any_of(users_[index(value)], [&](Value user) {
      return !loop.contains(f_[user].block);
    });
  }

  const ir::Function& f_;
  std::vector<std::vector<Value>> users_;
};

}  // namespace

std::vector<Region> findRegions(const ir::Function& function) {
  const RegionFinder finder(function);
  const ir::ControlFlow flow(function);
  std::vector<Region> regions;
  for (const ir::Loop& loop : flow.loops()) {
    const auto holdsIt = [&](const Region& outer) { return outer.loop.contains(loop.header); };
    Region region{loop};
    if (std::ranges::none_of(regions, holdsIt) && finder.isRegion(region))
      regions.push_back(std::move(region));
  }
  return regions;
}

}  // namespace wavetank::ptx
