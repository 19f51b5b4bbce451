// Instructions that move data between lanes, or count them.

#include "lift/alu.h"
#include "lift/bits.h"

namespace wavetank::lift {
namespace {

using isa::Instruction;

// ds_swizzle_b32's offset: quads from here, and rotations and FFT steps from there.
constexpr int32_t kQuadSwizzle = 0x8000;
constexpr int32_t kSpecialSwizzle = 0xc000;

Expr fromLane(Wave& wave, const isa::Operand& operand, Expr lane) {
  return operand.isVector() ? apply(Op::ReadLane, wave.get(operand.code), lane) : wave.read(operand);
}

void readLane(Wave& wave, const Instruction& in) {
  wave.write(in.dst, fromLane(wave, in.src[0], wave.read(in.src[1])));
}

// With no lane active the count is 64, which is lane 0.
void readFirstLane(Wave& wave, const Instruction& in) {
  const Expr lane = low(apply(Op::TrailingZeros, wave.execBits()));
  wave.write(in.dst, fromLane(wave, in.src[0], lane));
}

void writeLane(Wave& wave, const Instruction& in) {
  const Expr value = wave.read(in.src[0]);
  wave.set(in.dst.code, apply(Op::WriteLane, wave.get(in.dst.code), value, wave.read(in.src[1])));
}

// Counts the bits of `a` among the first `lanes`, from 0 to 32. All ones is how code asks for its lane.
Expr countBelow(Alu& x, Expr lanes) {
  if (x.a.constant() == UINT32_MAX) return lanes + x.b;
  return apply(Op::PopCount, select(lessUnsigned(lanes, 32), x.a & onesLike(x.a, lanes), x.a)) + x.b;
}

Expr lowLanesBelow(Alu& x) { return minUnsigned(x.wave.laneId(), 32); }

// An inactive lane supplies 0.
void pull(Wave& wave, const isa::Operand& to, const isa::Operand& from, Expr lane) {
  wave.write(to, apply(Op::Shuffle, select(wave.exec(), wave.read(from), 0), lane));
}

Expr addressedLane(Wave& wave, const Instruction& in) { return (wave.read(in.address) + in.offset) >> 2; }

void push(Wave& wave, const Instruction& in) {
  const Expr lane = addressedLane(wave, in);
  wave.write(in.dst, apply(Op::Permute, wave.read(in.src[0]), lane, wave.exec()));
}

void swizzle(Wave& wave, const Instruction& in) {
  const Expr lane = wave.laneId();
  const int32_t pattern = in.offset;
  const Expr source = pattern >= kQuadSwizzle
                          ? (lane & ~3) | ((wave.b32(pattern) >> ((lane & 3) << 1)) & 3)
                          : ((lane & (32 | (pattern & 31))) | ((pattern >> 5) & 31)) ^ (pattern >> 10);
  pull(wave, in.dst, in.address, source);
}

}  // namespace

void addCrossLane(SemanticsTable& table) {
  table.add("v_readfirstlane_b32", {readFirstLane, nullptr, Role::IgnoresIndexing});
  table.add("v_readlane_b32",
            {readLane, [](const Instruction& in) { return !in.src[1].isVector(); }, Role::IgnoresIndexing});
  table.add("v_writelane_b32",
            {writeLane, [](const Instruction& in) { return !in.src[0].isVector() && !in.src[1].isVector(); },
             Role::IgnoresIndexing});
  addAlu(table, "v_mbcnt_lo_u32_b32", [](Alu& x) { return countBelow(x, lowLanesBelow(x)); });
  addAlu(table, "v_mbcnt_hi_u32_b32",
         [](Alu& x) { return countBelow(x, x.wave.laneId() - lowLanesBelow(x)); });

  table.add("ds_permute_b32", push);
  table.add("ds_bpermute_b32", [](Wave& wave, const Instruction& in) {
    pull(wave, in.dst, in.src[0], addressedLane(wave, in));
  });
  table.add("ds_swizzle_b32", {swizzle, [](const Instruction& in) { return in.offset < kSpecialSwizzle; }});
}

}  // namespace wavetank::lift
