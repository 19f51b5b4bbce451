// As atomics and a polling loop, the barrier needs nothing of the engines, and the checker sees its ordering.
#include "lift/grid_barrier.h"

#include "lift/access.h"
#include "lift/semantics.h"

namespace wavetank::lift {
namespace {

// The word counts arrivals in these low bits, and openings above them.
constexpr uint32_t kArrivalBits = 20;

Expr barrierAddress(Wave& wave) {
  const Place slot{ir::Space::Global, wave.input(ir::Input::Queue), kGridBarrierInQueue, wave.boolean(true),
                   ir::kScalar};
  const Words halves = load(wave, slot, 8);
  const Expr address = pack(halves[0], halves[1]);
  wave.builder().trapIf(equal(address, 0).value, {ir::Trap::Kind::Abort, "ds_gws_barrier"});
  return address;
}

// The operand is the number of waves that meet, less one. The first active lane speaks for its wave.
void meet(Wave& wave, const isa::Instruction& in) {
  ir::Builder& builder = wave.builder();
  const Expr others = wave.read(in.address);
  const Expr isSpeaker = equal(wave.laneId(), low(apply(Op::TrailingZeros, wave.execBits())));
  const Place word{ir::Space::Global, barrierAddress(wave), 0, isSpeaker};
  builder.fence(ir::FenceKind::Drain);
  const Expr one = wave.b32(1);
  const Expr before = atomic(wave, word, ir::AtomicOp::Add, {&one, 1});

  Place opener = word;
  opener.mask = isSpeaker & equal(bitField(before, 0, kArrivalBits), others);
  const Expr toOpen = wave.b32((1U << kArrivalBits) - 1) - others;
  atomic(wave, opener, ir::AtomicOp::Add, {&toOpen, 1});

  const ir::BlockId poll = builder.addBlock();
  const ir::BlockId rest = builder.addBlock();
  const ir::BlockId opened = builder.addBlock();
  builder.goTo(poll);
  builder.enter(poll);
  Place polled = word;
  polled.flags = ir::kCoherent;
  const Expr isShut = isSpeaker & equal((load(wave, polled, 4)[0] ^ before) >> kArrivalBits, 0);
  builder.branch(apply(Op::Any, isShut).value, rest, opened);
  builder.enter(rest);
  builder.sleep();
  builder.goTo(poll);
  builder.enter(opened);
  builder.fence(ir::FenceKind::Invalidate);
}

}  // namespace

// The device libraries use only the first of the hardware's barriers.
void addGridBarrier(SemanticsTable& table) {
  table.add("ds_gws_barrier", {meet, [](const isa::Instruction& in) { return in.offset == 0; }});
}

}  // namespace wavetank::lift
