#include "ir/cfg.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace wavetank::ir {
namespace {

void removePredecessor(Function& function, BlockId target, BlockId predecessor) {
  Block& block = function[target];
  const auto position = static_cast<ptrdiff_t>(block.positionOf(predecessor));
  block.predecessors.erase(block.predecessors.begin() + position);
  for (const Value phi : block.phis) function[phi].args.erase(function[phi].args.begin() + position);
}

bool foldBranch(Function& function, BlockId id) {
  Block& block = function[id];
  require(!block.body.empty() && has(function[block.body.back()].op, kEnds), "a block has no end");
  Node& branch = function[block.body.back()];
  if (branch.op != Op::Branch) return false;
  if (function[branch.args[0]].op == Op::Not) {
    branch.args[0] = function[branch.args[0]].args[0];
    std::swap(block.successors[0], block.successors[1]);
  }
  const Node& condition = function[branch.args[0]];
  if (condition.op != Op::Const && condition.op != Op::Undef) return false;
  if (condition.imm == 0) std::swap(block.successors[0], block.successors[1]);
  removePredecessor(function, block.successors[1], id);
  block.successors.pop_back();
  branch.op = Op::Goto;
  branch.args.clear();
  return true;
}

// Folds branches on the way, so that what they cut off is never visited.
std::vector<BlockId> reversePostorder(Function& function, bool& folded) {
  std::vector<BlockId> order;
  std::vector<bool> seen(function.blocks.size());
  std::vector<std::pair<BlockId, size_t>> stack;
  const auto visit = [&](BlockId block) {
    if (seen[index(block)]) return;
    seen[index(block)] = true;
    folded |= foldBranch(function, block);
    stack.emplace_back(block, function[block].successors.size());
  };
  visit(kEntryBlock);
  while (!stack.empty()) {
    auto& [block, left] = stack.back();
    if (left > 0) {
      visit(function[block].successors[--left]);
    } else {
      order.push_back(block);
      stack.pop_back();
    }
  }
  std::ranges::reverse(order);
  return order;
}

void renumber(Function& function, const std::vector<BlockId>& order) {
  std::vector<BlockId> newId(function.blocks.size(), kNoBlock);
  for (uint32_t i = 0; i < order.size(); i++) newId[index(order[i])] = BlockId{i};
  std::vector<Block> blocks;
  for (const BlockId id : order) {
    for (const BlockId predecessor : std::vector(function[id].predecessors)) {
      if (newId[index(predecessor)] == kNoBlock) removePredecessor(function, id, predecessor);
    }
    Block& block = blocks.emplace_back(std::move(function[id]));
    for (BlockId& other : block.predecessors) other = newId[index(other)];
    for (BlockId& other : block.successors) other = newId[index(other)];
    for (const Value value : block.phis) function[value].block = newId[index(id)];
    for (const Value value : block.body) function[value].block = newId[index(id)];
  }
  function.blocks = std::move(blocks);
}

void absorbFollowers(Function& function, BlockId id) {
  Block& block = function[id];
  while (!block.body.empty() && function[block.body.back()].op == Op::Goto) {
    const BlockId nextId = block.successors[0];
    Block& next = function[nextId];
    if (next.predecessors.size() != 1 || !next.phis.empty()) return;
    block.body.pop_back();
    block.body.insert(block.body.end(), next.body.begin(), next.body.end());
    block.successors = next.successors;
    for (const BlockId successor : block.successors)
      std::ranges::replace(function[successor].predecessors, nextId, id);
    next = {};
  }
}

}  // namespace

BlockId splitEdge(Function& function, BlockId from, BlockId to, Op terminator, uint64_t imm) {
  const auto middle = static_cast<BlockId>(function.blocks.size());
  const auto end = static_cast<Value>(function.nodes.size());
  const uint32_t pc = function[function[from].body.back()].pc;
  function.nodes.push_back({.op = terminator, .block = middle, .pc = pc, .imm = imm, .args = {}});
  function.blocks.push_back({.phis = {}, .body = {end}, .predecessors = {from}, .successors = {to}});
  std::ranges::replace(function[from].successors, to, middle);
  std::ranges::replace(function[to].predecessors, from, middle);
  return middle;
}

bool tidyBlocks(Function& function) {
  bool folded = false;
  renumber(function, reversePostorder(function, folded));
  const size_t count = function.blocks.size();
  for (uint32_t i = 0; i < count; i++) {
    absorbFollowers(function, BlockId{i});
    if (function.blocks[i].successors.size() != 2) continue;
    for (const BlockId target : std::vector(function.blocks[i].successors)) {
      if (function[target].predecessors.size() > 1) splitEdge(function, BlockId{i}, target, Op::Goto);
    }
  }
  renumber(function, reversePostorder(function, folded));
  return folded;
}

bool Loop::contains(BlockId block) const { return std::ranges::binary_search(blocks, block); }

ControlFlow::ControlFlow(const Function& function) {
  findDominators(function);
  findLoops(function);
}

bool ControlFlow::dominates(BlockId a, BlockId b) const {
  return treeOrder_[index(b)] - treeOrder_[index(a)] < treeSize_[index(a)];
}

BlockId ControlFlow::commonDominator(BlockId a, BlockId b) const {
  while (a != b) {
    if (a < b) std::swap(a, b);
    a = parent(a);
  }
  return a;
}

// After Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
void ControlFlow::findDominators(const Function& function) {
  const size_t count = function.blocks.size();
  parent_.assign(count, kNoBlock);
  parent_[0] = kEntryBlock;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 1; i < count; i++) {
      BlockId common = kNoBlock;
      for (const BlockId predecessor : function.blocks[i].predecessors) {
        if (parent(predecessor) == kNoBlock) continue;
        common = common == kNoBlock ? predecessor : commonDominator(common, predecessor);
      }
      changed |= parent_[i] != common;
      parent_[i] = common;
    }
  }
  treeSize_.assign(count, 1);
  for (size_t i = count - 1; i > 0; i--) treeSize_[index(parent_[i])] += treeSize_[i];
  treeOrder_.assign(count, 0);
  std::vector<uint32_t> used(count, 1);
  for (size_t i = 1; i < count; i++) {
    const uint32_t up = index(parent_[i]);
    treeOrder_[i] = treeOrder_[up] + used[up];
    used[up] += treeSize_[i];
  }
}

void ControlFlow::findLoops(const Function& function) {
  depth_.assign(function.blocks.size(), 0);
  std::vector<BlockId> lastHeader(function.blocks.size(), kNoBlock);
  for (uint32_t i = 0; i < function.blocks.size(); i++) {
    Loop loop{BlockId{i}, {BlockId{i}}};
    std::vector<BlockId> work;
    for (const BlockId predecessor : function.blocks[i].predecessors) {
      if (dominates(loop.header, predecessor)) work.push_back(predecessor);
    }
    if (work.empty()) continue;
    lastHeader[i] = loop.header;
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      if (std::exchange(lastHeader[index(block)], loop.header) == loop.header) continue;
      loop.blocks.push_back(block);
      work.insert(work.end(), function[block].predecessors.begin(), function[block].predecessors.end());
    }
    std::ranges::sort(loop.blocks);
    for (const BlockId block : loop.blocks) depth_[index(block)]++;
    loops_.push_back(std::move(loop));
  }
}

}  // namespace wavetank::ir
