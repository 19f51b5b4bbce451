#include "ir/optimize.h"

#include <bit>

#include "ir/cfg.h"
#include "ir/passes.h"

namespace wavetank::ir {
namespace {

void assume(Rewriter& g, const Assumptions& assumptions) {
  if (assumptions.fullWaves) g.replace(g.input(Input::LiveLanes), g.b64(UINT64_MAX));
  if (!assumptions.flatGroups) return;
  const Value firstId = g.op(Op::Shl, g.input(Input::WaveInGroup), g.b32(std::countr_zero(kWaveSize)));
  g.replace(g.input(Input::LocalIdX), g.op(Op::Or, firstId, g.laneId()));
  g.replace(g.input(Input::LocalIdY), g.b32(0));
  g.replace(g.input(Input::LocalIdZ), g.b32(0));
}

// Compilers use 64-bit instructions for their low half alone. Last, since it hides halves from `regrouping`.
Value narrow(Rewriter& g, Value value) {
  if (!g.is(value, Op::Lo)) return value;
  const Value whole = g.arg(value, 0);
  const Op op = g[whole].op;
  if (op != Op::Add && op != Op::Sub && op != Op::Mul) return value;
  return g.op(op, {g.op(Op::Lo, g.arg(whole, 0)), g.op(Op::Lo, g.arg(whole, 1))});
}

void dropDrains(Function& function) {
  for (Block& block : function.blocks) {
    std::erase_if(block.body, [&](Value value) {
      return function[value].op == Op::Fence &&
             static_cast<FenceKind>(function[value].imm) >= FenceKind::Drain;
    });
  }
}

void zeroUndefs(Rewriter& g) {
  for (const Type type : {Type::Bool, Type::B32, Type::B64}) g.replace(g.undef(type), g.constant(type, 0));
}

}  // namespace

void optimize(Function& function, const Assumptions& assumptions,
              const std::function<void(Rewriter&)>& instrument, Keep keep) {
  tidyBlocks(function);
  Rewriter rewriter(function);
  const Rewriter::Rule regroup = regrouping(rewriter);
  assume(rewriter, assumptions);
  rewriter.sweep(regroup);

  simplifyMasks(rewriter);
  rewriter.sweep();
  skipMerges(rewriter);
  rewriter.sweep(regroup);
  dropUnseenWork(rewriter);
  joinStoredHalves(rewriter);
  resolveApertures(rewriter);
  rewriter.sweep(regroup);

  if (instrument) instrument(rewriter);
  if (!keep.drains) dropDrains(function);
  exploitUniformity(rewriter, keep.loadMasks);
  zeroUndefs(rewriter);
  rewriter.sweep([&](Value value) { return narrow(rewriter, value); });
  if (joinTwinPhis(rewriter)) rewriter.sweep();
  markVarying(function);
  placeNodes(function);
  yieldInWaitingLoops(function);
}

}  // namespace wavetank::ir
