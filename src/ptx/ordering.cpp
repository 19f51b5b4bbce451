#include "ptx/ordering.h"

#include <algorithm>

#include "ptx/facts.h"

namespace wavetank::ptx {
namespace {

using ir::FenceKind;
using ir::Node;
using ir::Op;
using ir::Space;

// What may have happened on the way to a node. The first two pairs count from the last barrier of the warp,
// and the others from the last fence.
enum Past : uint8_t {
  kReadLocal = 1,
  kReadGlobal = 2,
  kWroteLocal = 4,
  kWroteGlobal = 8,
  kUnpublished = 16,
  kMayHaveReleased = 32,  // it waited, but had another reason to
  kReleased = 64,
};
constexpr uint8_t kWrites = kWroteLocal | kWroteGlobal;
constexpr uint8_t kAccesses = kReadLocal | kReadGlobal | kWrites;
constexpr uint8_t kUnfenced = kUnpublished | kMayHaveReleased | kReleased;

uint8_t readsOf(Space space) {
  switch (space) {
    case Space::Global: return kReadGlobal;
    case Space::Local: return kReadLocal;
    case Space::Flat: return kReadGlobal | kReadLocal;
    default: return 0;
  }
}

class Walk {
 public:
  Walk(const ir::Function& function, const Traits& traits, uint8_t past)
      : f_(function), traits_(traits), past_(past) {}

  uint8_t past() const { return past_; }

  Prelude pass(const Node& node) {
    if (isAccess(node.op)) return parameterOffset(f_, node) ? Prelude{} : access(node);
    if (node.op == Op::Fence) return fence(static_cast<FenceKind>(node.imm), node.block);
    if (node.op == Op::Barrier || node.op == Op::Yield) past_ &= ~kAccesses;
    if (node.op == Op::Barrier && (past_ & kReleased) != 0) past_ = (past_ & ~kReleased) | kMayHaveReleased;
    return {};
  }

 private:
  Prelude access(const Node& node) {
    const uint8_t reads = readsOf(node.access().space);
    if (reads == 0) return {};
    const uint8_t writes = reads * kWroteLocal;
    const bool isLoad = node.op == Op::Load;
    Prelude prelude{.syncsWarp = (past_ & (isLoad ? writes : reads | kWrites)) != 0};
    if (!isLoad && (writes & kWroteGlobal) != 0) {
      // A fence is slow, and a kernel that never acquires is unlikely to release.
      prelude.fences = (past_ & (traits_.acquires ? kReleased | kMayHaveReleased : kReleased)) != 0;
      if (prelude.fences) past_ &= ~kUnfenced;
      past_ |= kUnpublished;
    }
    if (prelude.syncsWarp || prelude.fences) past_ &= ~kAccesses;
    past_ |= isLoad ? reads : writes;
    return prelude;
  }

  Prelude fence(FenceKind kind, ir::BlockId block) {
    if (kind < FenceKind::Drain) {
      // Compilers put several in a row.
      const bool isNeeded = past_ != 0;
      past_ = 0;
      return {.fences = isNeeded};
    }
    if ((past_ & kUnpublished) == 0) return {};
    const bool isPartOfBarrier =
        (past_ & kAccesses) == 0 && std::ranges::any_of(f_[block].predecessors, [&](ir::BlockId from) {
          return f_[f_[from].body.back()].op == Op::Barrier;
        });
    past_ |= kind == FenceKind::Drain && !isPartOfBarrier ? kReleased : kMayHaveReleased;
    return {};
  }

  const ir::Function& f_;
  const Traits& traits_;
  uint8_t past_;
};

}  // namespace

std::vector<Prelude> findPreludes(const ir::Function& function, const Traits& traits, bool isEntry) {
  std::vector<Prelude> preludes(function.nodes.size());
  std::vector<uint8_t> atStart(function.blocks.size());
  atStart[0] = isEntry ? 0 : kAccesses | kUnpublished | kMayHaveReleased;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 0; i < function.blocks.size(); i++) {
      Walk walk(function, traits, atStart[i]);
      for (const ir::Value value : function.blocks[i].body)
        preludes[index(value)] = walk.pass(function[value]);
      for (const ir::BlockId next : function.blocks[i].successors) {
        changed |= (walk.past() & ~atStart[index(next)]) != 0;
        atStart[index(next)] |= walk.past();
      }
    }
  }
  return preludes;
}

}  // namespace wavetank::ptx
