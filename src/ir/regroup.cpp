// Registers are 32 bits wide, so 64-bit numbers and masks arrive in halves, and spilled scalars in lanes.
// These rules move each joining operation back through merges and phis, until it meets its opposite.
#include <unordered_set>

#include "ir/passes.h"

namespace wavetank::ir {
namespace {

// op(phi(a, b), ...) = phi(op(a, ...), op(b, ...)), for operands that are constants or phis of one block.
Value throughPhis(Rewriter& g, Value value) {
  const Node node = g[value];
  const BlockId block = g[node.args[0]].block;
  return g.makePhi(block, node.type, [&](size_t position) {
    std::vector<Value> operands = node.args;
    for (Value& operand : operands) {
      if (g.is(operand, Op::Phi)) operand = g.current(g.arg(operand, position));
    }
    return g.make(node.op, node.type, operands, node.imm);
  });
}

// The 64-bit sum or difference with these halves, if they are one.
Value joinSum(Rewriter& g, Value low, Value high) {
  const bool adds = g.is(high, Op::AddWithCarry);
  const Value carry = g.arg(high, 2);
  if (!g.is(carry, adds ? Op::Carry : Op::Borrow) || !g.isConstant(g.arg(carry, 2), 0)) return kNoValue;
  const Op op = adds ? Op::Add : Op::Sub;
  const Value a = g.arg(carry, 0);
  const Value b = g.arg(carry, 1);
  if (g.current(g.op(op, a, b)) != low) return kNoValue;

  // Addition has forgotten which high half went with which low one.
  const auto affinity = [&](Value lo, Value hi) {
    if (g.is(lo, Op::Phi) && g.is(hi, Op::Phi)) return g[lo].block == g[hi].block ? 2 : 0;
    if (g.is(lo, Op::Select) && g.is(hi, Op::Select)) return g.arg(lo, 0) == g.arg(hi, 0) ? 2 : 0;
    if (g.is(hi, Op::AddWithCarry) || g.is(hi, Op::SubWithBorrow)) {
      const Value in = g.arg(hi, 2);
      const bool chained = g.is(in, Op::Carry) || g.is(in, Op::Borrow);
      const Op lowOp = g.is(in, Op::Carry) ? Op::Add : Op::Sub;
      return chained && g.current(g.op(lowOp, g.arg(in, 0), g.arg(in, 1))) == lo ? 3 : 0;
    }
    const Value joined = g.op(Op::Pack, lo, hi);
    return g.is(joined, Op::Pack) ? 0 : g.is(joined, Op::ZExt) ? 1 : 3;
  };
  Value c = g.arg(high, 0);
  Value d = g.arg(high, 1);
  if (adds && affinity(a, d) + affinity(b, c) > affinity(a, c) + affinity(b, d)) std::swap(c, d);
  const Value first = g.op(Op::Pack, a, c);
  return g.op(op, first, g.op(Op::Pack, b, d));
}

Value regroupPack(Rewriter& g, Value pack) {
  const Value low = g.arg(pack, 0);
  const Value high = g.arg(pack, 1);
  const Op op = g[high].op;
  if (op == Op::AddWithCarry || op == Op::SubWithBorrow) {
    const Value sum = joinSum(g, low, high);
    return sum != kNoValue ? sum : pack;
  }
  if (op == Op::Phi && g.is(low, Op::Phi) && g[low].block == g[high].block) return throughPhis(g, pack);
  if (op == Op::Select && g.is(low, Op::Select) && g.arg(low, 0) == g.arg(high, 0)) {
    const Value ifTrue = g.op(Op::Pack, g.arg(low, 1), g.arg(high, 1));
    return g.op(Op::Select, g.arg(low, 0), ifTrue, g.op(Op::Pack, g.arg(low, 2), g.arg(high, 2)));
  }
  // The sign of a double is changed in its high half alone.
  constexpr uint32_t kSign = 0x8000'0000;
  if (op == Op::Xor && g.isConstant(g.arg(high, 1), kSign))
    return g.op(Op::FNeg, g.op(Op::Pack, low, g.arg(high, 0)));
  if (op == Op::And && g.isConstant(g.arg(high, 1), ~kSign))
    return g.op(Op::FAbs, g.op(Op::Pack, low, g.arg(high, 0)));
  return pack;
}

Value regroupMask(Rewriter& g, Value mask) {
  const Value bits = g.arg(mask, 0);
  const auto operand = [&](size_t position) { return g.op(Op::LaneMask, g.arg(bits, position)); };
  switch (const Op op = g[bits].op) {
    case Op::Phi: return throughPhis(g, mask);
    case Op::Not: return g.op(op, operand(0));
    case Op::And:
    case Op::Or:
    case Op::Xor: return g.op(op, {operand(0), operand(1)});
    case Op::Select: return g.op(op, {g.arg(bits, 0), operand(1), operand(2)});
    default: return mask;
  }
}

// Whether two registers hold one 64-bit value on some way that leads here.
bool areHalves(const Rewriter& g, Value low, Value high) {
  constexpr size_t kSearchLimit = 16;
  std::vector<std::pair<Value, Value>> pairs{{low, high}};
  for (size_t next = 0; next < pairs.size() && next < kSearchLimit; next++) {
    const Node& lo = g[pairs[next].first];
    const Node& hi = g[pairs[next].second];
    if (lo.type != Type::B32 || hi.type != Type::B32) return false;
    if (lo.op == Op::Lo && (hi.op == Op::Hi || hi.op == Op::Xor || hi.op == Op::And)) return true;
    if (hi.op == Op::AddWithCarry || hi.op == Op::SubWithBorrow) return true;
    const bool selects = lo.op == Op::Select && hi.op == Op::Select && lo.args[0] == hi.args[0];
    if (!selects && !(lo.op == Op::Phi && hi.op == Op::Phi && lo.block == hi.block)) continue;
    for (size_t i = selects ? 1 : 0; i < lo.args.size(); i++) pairs.emplace_back(lo.args[i], hi.args[i]);
  }
  return false;
}

// A flat address whose aperture is known needs no test when it runs.
void resolveAperture(Rewriter& g, Value user) {
  Access access = g[user].access();
  const Value address = g.arg(user, 0);
  if (access.space != Space::Flat || !(g.is(address, Op::Pack) || g.constantOf(address))) return;
  const auto aperture = g.constantOf(g.op(Op::Hi, address));
  if (aperture != kLocalAperture && aperture != kPrivateAperture) return;
  access.space = aperture == kLocalAperture ? Space::Local : Space::Private;
  const Value offset = g.op(Op::Lo, address);
  g.function()[user].args[0] = offset;
  g.function()[user].imm = std::bit_cast<uint64_t>(access);
}

}  // namespace

Rewriter::Rule regrouping(Rewriter& rewriter) {
  return [&g = rewriter, scalarPhis = std::unordered_set<Value>()](Value value) mutable {
    if (g.is(value, Op::Pack)) return regroupPack(g, value);
    if (g.is(value, Op::LaneMask)) return regroupMask(g, value);
    if (!g.is(value, Op::ReadLane) || !g.is(g.arg(value, 0), Op::Phi) || !g.constantOf(g.arg(value, 1)))
      return value;
    // A loop may put the scalar back in the register, and then the rule meets its own result.
    if (scalarPhis.contains(g.arg(value, 0))) return g.arg(value, 0);
    return *scalarPhis.insert(throughPhis(g, value)).first;
  };
}

void resolveApertures(Rewriter& rewriter) {
  for (const Block& block : rewriter.function().blocks) {
    for (const Value value : block.body) {
      if (isAccess(rewriter[value].op)) resolveAperture(rewriter, value);
    }
  }
}

void joinStoredHalves(Rewriter& rewriter) {
  for (const Block& block : rewriter.function().blocks) {
    for (const Value store : block.body) {
      if (!rewriter.is(store, Op::Store)) continue;
      std::vector<Value> operands = rewriter[store].args;
      rewriter.setPc(rewriter[store].pc);
      for (size_t i = 2; i + 1 < operands.size(); i++) {
        if (!areHalves(rewriter, operands[i], operands[i + 1])) continue;
        operands[i] = rewriter.op(Op::Pack, operands[i], operands[i + 1]);
        operands.erase(operands.begin() + static_cast<ptrdiff_t>(i) + 1);
      }
      rewriter.function()[store].args = std::move(operands);
    }
  }
}

}  // namespace wavetank::ir
