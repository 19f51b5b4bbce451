// Waves take turns on a thread, so a loop that may be waiting for another wave must offer its turn.
#include <algorithm>
#include <optional>

#include "ir/cfg.h"
#include "ir/passes.h"

namespace wavetank::ir {
namespace {

bool polls(const Node& node) {
  return node.op == Op::Atomic || node.op == Op::Clock ||
         (node.op == Op::Load && (node.access().flags & kCoherent) != 0);
}

// Nothing, unless leaving the loop depends on something that another wave or the host could change.
std::optional<Pause> pauseFor(const Function& function, const ControlFlow& flow, const Loop& loop) {
  std::vector<Value> work;
  std::vector<Value> branches;
  std::vector<Value> privateWrites;
  for (const BlockId id : loop.blocks) {
    const Block& block = function[id];
    for (const Value value : block.body) {
      const Node& node = function[value];
      const bool mayBePrivate = node.access().space == Space::Private || node.access().space == Space::Flat;
      if (node.op == Op::Store && mayBePrivate) privateWrites.push_back(value);
    }
    if (block.successors.size() != 2) continue;
    const bool exits = !loop.contains(block.successors[0]) || !loop.contains(block.successors[1]);
    (exits ? work : branches).push_back(block.body.back());
  }
  if (work.empty()) return Pause::Turn;

  const auto take = [&](std::vector<Value>& values) {
    work.insert(work.end(), values.begin(), values.end());
    values.clear();
  };
  // An exit that only some turns reach depends on the branches before it.
  const auto isOnEveryTurn = [&](Value exit) {
    return std::ranges::all_of(function[loop.header].predecessors, [&](BlockId latch) {
      return !loop.contains(latch) || flow.dominates(function[exit].block, latch);
    });
  };
  if (!std::ranges::all_of(work, isOnEveryTurn)) take(branches);
  std::optional<Pause> pause;
  std::vector<bool> seen(function.nodes.size());
  while (!work.empty()) {
    const Value value = work.back();
    work.pop_back();
    const Node& node = function[value];
    if (seen[index(value)] || !loop.contains(node.block)) continue;
    seen[index(value)] = true;
    if (polls(node)) return Pause::Poll;
    if (node.op == Op::Load && node.access().space != Space::Private) pause = Pause::Turn;
    if (node.op == Op::Load) take(privateWrites);
    if (node.op == Op::Load || (node.op == Op::Phi && node.block != loop.header)) take(branches);
    work.insert(work.end(), node.args.begin(), node.args.end());
  }
  return pause;
}

}  // namespace

void yieldInWaitingLoops(Function& function) {
  const ControlFlow flow(function);
  std::vector<std::optional<Pause>> pauses(function.blocks.size());
  for (const Loop& loop : flow.loops()) pauses[index(loop.header)] = pauseFor(function, flow, loop);
  const size_t count = function.blocks.size();
  for (uint32_t i = 0; i < count; i++) {
    const BlockId from{i};
    for (const BlockId to : std::vector(function[from].successors)) {
      if (to > from) continue;
      const std::optional<Pause> pause = flow.dominates(to, from) ? pauses[index(to)] : Pause::Turn;
      if (pause) splitEdge(function, from, to, Op::Yield, static_cast<uint64_t>(*pause));
    }
  }
  if (function.blocks.size() != count) tidyBlocks(function);
}

}  // namespace wavetank::ir
