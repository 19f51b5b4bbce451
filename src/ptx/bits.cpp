#include "ptx/bits.h"

#include <algorithm>

namespace wavetank::ptx {
namespace {

using ir::Op;
using ir::Type;

uint64_t lowMask(int count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }
int trailingZeros(const Bits& a) { return std::countr_one(a.zeros); }
Bits inverted(const Bits& a) { return {a.ones, a.zeros, UINT64_MAX}; }

uint64_t boundedSum(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }
uint64_t boundedProduct(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

// Carries only grow with the operands, so one is known where the least and the greatest sum agree on it.
Bits sum(const Bits& a, const Bits& b, const Bits& carry) {
  const uint64_t least = a.ones + b.ones + carry.ones;
  const uint64_t greatest = ~a.zeros + ~b.zeros + carry.most;
  const uint64_t sameCarries = ~(least ^ a.ones ^ b.ones ^ greatest ^ ~a.zeros ^ ~b.zeros);
  const uint64_t known = a.known() & b.known() & sameCarries;
  return {~least & known, least & known, boundedSum(boundedSum(a.most, b.most), carry.most)};
}

Bits shifted(Op op, Type type, const Bits& a, const Bits& by) {
  const uint64_t counts = ir::bitWidth(type) - 1;
  const bool keepsSize = op == Op::LShr || (op == Op::AShr && (a.zeros >> counts & 1) != 0);
  if ((by.known() & counts) != counts) {
    if (op == Op::Shl) return {lowMask(trailingZeros(a)), 0, UINT64_MAX};
    return keepsSize ? Bits::upTo(a.most) : Bits{};
  }
  const int count = static_cast<int>(by.ones & counts);
  if (op == Op::Shl)
    return {a.zeros << count | lowMask(count), a.ones << count, boundedProduct(a.most, uint64_t{1} << count)};
  const uint64_t kept = ir::allOnes(type) >> count;
  return {a.zeros >> count & kept, a.ones >> count, keepsSize ? a.most >> count : UINT64_MAX};
}

Bits anyWidth(Op op, Type type, const Bits& a, const Bits& b, const Bits& c) {
  switch (op) {
    case Op::Add: return sum(a, b, Bits::exactly(0));
    case Op::AddWithCarry: return sum(a, b, c);
    case Op::Sub: return sum(a, inverted(b), Bits::exactly(1));
    case Op::Mul: return {lowMask(trailingZeros(a) + trailingZeros(b)), 0, boundedProduct(a.most, b.most)};
    case Op::MulHiU: return Bits::upTo(a.most * b.most >> 32);
    case Op::And: return {a.zeros | b.zeros, a.ones & b.ones, std::min(a.most, b.most)};
    case Op::Or: return {a.zeros & b.zeros, a.ones | b.ones, boundedSum(a.most, b.most)};
    case Op::Xor: {
      const uint64_t known = a.known() & b.known();
      return {~(a.ones ^ b.ones) & known, (a.ones ^ b.ones) & known, boundedSum(a.most, b.most)};
    }
    case Op::Not: return inverted(a);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return shifted(op, type, a, b);
    case Op::MinU: return {a.zeros & b.zeros, a.ones & b.ones, std::min(a.most, b.most)};
    case Op::MaxU:
    case Op::MinS:
    case Op::MaxS: return a.either(b);
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return Bits::upTo(ir::bitWidth(type));
    case Op::Select: return b.either(c);
    case Op::Lo:
    case Op::ZExt: return a;
    case Op::Hi: return {a.zeros >> 32, a.ones >> 32, a.most >> 32};
    case Op::Pack:
      return {b.zeros << 32 | (a.zeros & UINT32_MAX), b.ones << 32 | a.ones, b.most << 32 | a.most};
    case Op::SExt: return a.most <= INT32_MAX ? a : Bits{a.zeros & UINT32_MAX, a.ones, UINT64_MAX};
    default: return {};
  }
}

}  // namespace

Bits Bits::as(Type type) const {
  const uint64_t all = ir::allOnes(type);
  const uint64_t bound = std::min(most, ~zeros & all);
  return {zeros | ~lowMask(std::bit_width(bound)), ones & all, bound};
}

Bits Bits::either(const Bits& other) const {
  return {zeros & other.zeros, ones & other.ones, std::max(most, other.most)};
}

Bits Bits::lowest() const {
  const uint64_t run = lowMask(std::countr_one(known()));
  return {zeros & run, ones & run, UINT64_MAX};
}

Bits bitsOf(Op op, Type type, std::span<const Bits> operands) {
  const auto operand = [&](size_t i) { return i < operands.size() ? operands[i] : Bits{}; };
  return anyWidth(op, type, operand(0), operand(1), operand(2)).as(type);
}

}  // namespace wavetank::ptx
