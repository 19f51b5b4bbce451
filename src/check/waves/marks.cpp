// Finds the plain accesses that are synchronisation, as far as one function shows it.
#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "check/kernel/wave_order.h"
#include "ir/cfg.h"
#include "ir/rewriter.h"

namespace wavetank::check {
namespace {

using ir::FenceKind;
using ir::Function;
using ir::Node;
using ir::Op;
using ir::Space;
using ir::Value;

bool isShared(const Node& node) { return ir::isAccess(node.op) && node.access().space != Space::Private; }
bool mayBeGlobal(const Node& node) { return isShared(node) && node.access().space != Space::Local; }
bool mayBePrivate(const Node& node) {
  return node.access().space == Space::Private || node.access().space == Space::Flat;
}
bool isWord(const Node& node, Op op) { return node.op == op && isShared(node) && node.access().bytes <= 8; }
bool isPlainWordLoad(const Node& node) {
  return isWord(node, Op::Load) && (node.access().flags & (ir::kCoherent | ir::kScalar)) == 0;
}
bool isFence(const Node& node, FenceKind kind) { return node.op == Op::Fence && FenceKind(node.imm) == kind; }

void mark(Node& node, SyncFlag flag) {
  ir::Access access = node.access();
  access.flags |= flag;
  node.imm = std::bit_cast<uint64_t>(access);
}

using Place = std::pair<Value, int32_t>;
Place placeOf(const Node& access) { return {access.args[0], access.access().offset}; }

void markFlagStores(Function& function) {
  for (const ir::Block& block : function.blocks) {
    for (size_t i = 0; i < block.body.size(); i++) {
      Node& node = function[block.body[i]];
      if (!isWord(node, Op::Store)) continue;
      const bool hasScope = (node.access().flags & (ir::kCoherent | ir::kNonTemporal)) == ir::kCoherent;
      if (hasScope || (i > 0 && isFence(function[block.body[i - 1]], FenceKind::Drain)))
        mark(node, kFlagStore);
    }
  }
}

void markUnusedResults(Function& function, const std::vector<Value>& live) {
  std::vector<bool> isUsed(function.nodes.size());
  for (const Value value : live) {
    for (const Value operand : function[value].args) isUsed[index(operand)] = true;
  }
  for (const Value value : live) {
    if (function[value].op == Op::Atomic && !isUsed[index(value)]) mark(function[value], kResultUnused);
  }
}

// Follows each compare-and-swap's guess back to a load of the same address.
void markSeeds(Function& function, const std::vector<Value>& live) {
  for (const Value atomic : live) {
    const Node& swap = function[atomic];
    if (swap.op != Op::Atomic || swap.access().atomic != ir::AtomicOp::CompareSwap) continue;
    std::vector<bool> seen(function.nodes.size());
    for (std::vector<Value> work{swap.args.back()}; !work.empty();) {
      const Value value = work.back();
      work.pop_back();
      if (seen[index(value)]) continue;
      seen[index(value)] = true;
      Node& node = function[value];
      const bool isPlain = isWord(node, Op::Load) && (node.access().flags & ir::kCoherent) == 0;
      if (isPlain && placeOf(node) == placeOf(swap)) mark(node, kSeedsAtomic);
      const bool passesOn = node.op == Op::Phi || node.op == Op::Part || node.op == Op::Pack ||
                            node.op == Op::Lo || node.op == Op::Hi || node.op == Op::Select;
      if (passesOn) work.insert(work.end(), node.args.begin() + int{node.op == Op::Select}, node.args.end());
    }
  }
}

// Marks the loads of one address that decide when a loop ends. Unoptimised code keeps its variables in
// private memory, so a load is followed to the loop's stores at the same place.
class PollFinder {
 public:
  PollFinder(Function& function, const ir::Loop& loop) : function_(function), loop_(loop) {}

  void run() {
    std::vector<Value> exits;
    std::vector<Value> branches;
    bool hasStores = false;
    for (const ir::BlockId id : loop_.blocks) {
      const ir::Block& block = function_[id];
      // Barriers, not polling, order what such a loop reads.
      if (function_[block.body.back()].op == Op::Barrier) return;
      for (const Value value : block.body) {
        const Node& node = function_[value];
        if (node.op == Op::Store && mayBePrivate(node)) stores_.emplace(placeOf(node), value);
        hasStores |= isShared(node) && node.op != Op::Load;
      }
      const auto leaves = [&](ir::BlockId next) { return !loop_.contains(next); };
      if (std::ranges::any_of(block.successors, leaves)) exits.push_back(block.body.back());
      if (block.successors.size() == 2) branches.push_back(block.body.back());
    }
    std::vector<Value> deciders = sourcesOf(exits);
    // What a phi gives depends on the way that led to it.
    const auto isChosen = [&](Value value) {
      return function_[value].op == Op::Phi && function_[value].block != loop_.header;
    };
    if (std::ranges::any_of(deciders, isChosen)) deciders = sourcesOf(branches);
    const auto counts = [&](Value value) {
      return (function_[value].op == Op::Add || function_[value].op == Op::Sub) && varies(value);
    };
    // A loop that counts and stores may load its bound again only for fear of aliasing. But it may also be
    // polling with a limit, and then it compares the flag with a constant.
    if (hasStores && std::ranges::any_of(deciders, counts)) {
      std::erase_if(deciders, [&](Value value) { return !testsForConstant(value); });
      deciders = sourcesOf(deciders, false);
    }
    for (const Value value : deciders) {
      Node& node = function_[value];
      if (isPlainWordLoad(node) && !stores_.contains(placeOf(node)) && !varies(node.args[0]))
        mark(node, kPolls);
    }
  }

 private:
  bool isOutside(const Node& node) const { return !has(node.op, ir::kPure) && !loop_.contains(node.block); }

  bool testsForConstant(Value value) const {
    const Node& node = function_[value];
    const auto isConstant = [&](Value operand) { return function_[operand].op == Op::Const; };
    return node.op == Op::Eq && function_[node.args[0]].type == ir::Type::B32 &&
           std::ranges::any_of(node.args, isConstant);
  }

  // What the values are computed from within the loop, leaving out addresses and the masks of accesses.
  std::vector<Value> sourcesOf(std::vector<Value> work, bool throughConditions = true) const {
    std::vector<Value> sources;
    std::vector<bool> seen(function_.nodes.size());
    while (!work.empty()) {
      const Value value = work.back();
      work.pop_back();
      const Node& node = function_[value];
      if (seen[index(value)] || isOutside(node)) continue;
      seen[index(value)] = true;
      sources.push_back(value);
      if (node.op == Op::Load) {
        const auto [first, last] = stores_.equal_range(placeOf(node));
        for (auto store = first; store != last; ++store) work.push_back(store->second);
      } else {
        std::copy_if(
            node.args.begin() + (ir::isAccess(node.op) ? 2 : 0), node.args.end(), std::back_inserter(work),
            [&](Value operand) { return throughConditions || function_[operand].type != ir::Type::Bool; });
      }
    }
    return sources;
  }

  // Whether a value may differ from turn to turn, other than by which lanes are active.
  bool varies(Value root) const {
    std::vector<bool> seen(function_.nodes.size());
    for (std::vector<Value> work{root}; !work.empty();) {
      const Value value = work.back();
      work.pop_back();
      const Node& node = function_[value];
      if (seen[index(value)] || isOutside(node) || node.type == ir::Type::Bool) continue;
      seen[index(value)] = true;
      if (node.op == Op::Atomic || node.op == Op::Clock) return true;
      if (node.op == Op::Phi && node.block == loop_.header) return true;
      if (node.op != Op::Load) {
        work.insert(work.end(), node.args.begin(), node.args.end());
        continue;
      }
      work.push_back(node.args[0]);
      const auto [first, last] = stores_.equal_range(placeOf(node));
      for (auto store = first; store != last; ++store) {
        if (!comesBefore(store->second, value)) return true;
        const std::vector<Value>& operands = function_[store->second].args;
        work.insert(work.end(), operands.begin() + 2, operands.end());
      }
    }
    return false;
  }

  bool comesBefore(Value a, Value b) const {
    if (function_[a].block != function_[b].block) return function_[a].block < function_[b].block;
    const std::vector<Value>& body = function_[function_[a].block].body;
    return std::ranges::find(body, a) < std::ranges::find(body, b);
  }

  Function& function_;
  const ir::Loop& loop_;
  std::multimap<Place, Value> stores_;
};

// A loop's first test often stands before it, as a load of its own.
void markFirstPolls(Function& function, const std::vector<Value>& live) {
  std::multimap<Place, ir::BlockId> polls;
  for (const Value value : live) {
    const Node& node = function[value];
    if (node.op == Op::Load && (node.access().flags & kPolls) != 0) polls.emplace(placeOf(node), node.block);
  }
  for (const Value value : live) {
    Node& node = function[value];
    if (!isPlainWordLoad(node)) continue;
    const auto [first, last] = polls.equal_range(placeOf(node));
    if (std::any_of(first, last, [&](const auto& poll) { return node.block < poll.second; }))
      mark(node, kPolls);
  }
}

// A drain matters only if a global store may be outstanding, as a caller's may be at the start.
void dropIdleDrains(Function& function, bool hasCaller) {
  const auto step = [&](bool isDirty, Value value) {
    const Node& node = function[value];
    if (node.op == Op::Fence && FenceKind(node.imm) != FenceKind::WriteBack) return false;
    return isDirty || (node.op == Op::Store && mayBeGlobal(node));
  };
  std::vector<bool> startsDirty(function.blocks.size());
  startsDirty[0] = hasCaller;
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t i = 0; i < function.blocks.size(); i++) {
      const ir::Block& block = function.blocks[i];
      if (!std::accumulate(block.body.begin(), block.body.end(), bool{startsDirty[i]}, step)) continue;
      for (const ir::BlockId next : block.successors) {
        changed |= !startsDirty[index(next)];
        startsDirty[index(next)] = true;
      }
    }
  }
  for (size_t i = 0; i < function.blocks.size(); i++) {
    std::vector<Value> kept;
    bool isDirty = startsDirty[i];
    for (const Value value : function.blocks[i].body) {
      const Node& node = function[value];
      if (isDirty || node.op != Op::Fence || FenceKind(node.imm) < FenceKind::Drain) kept.push_back(value);
      isDirty = step(isDirty, value);
    }
    function.blocks[i].body = std::move(kept);
  }
}

}  // namespace

void markSynchronization(Function& function) {
  const std::vector<Value> live = ir::liveNodes(function);
  markFlagStores(function);
  markUnusedResults(function, live);
  markSeeds(function, live);
  const ir::ControlFlow flow(function);
  for (const ir::Loop& loop : flow.loops()) PollFinder(function, loop).run();
  markFirstPolls(function, live);
  dropIdleDrains(function, std::ranges::any_of(live, [&](Value value) {
                   return function[value].op == Op::ReadRegister ||
                          function[value].op == Op::ReadLaneRegister;
                 }));
}

}  // namespace wavetank::check
