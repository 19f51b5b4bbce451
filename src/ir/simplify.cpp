#include "ir/simplify.h"

#include "ir/evaluate.h"

namespace wavetank::ir {
namespace {

// One operation, with its operands a, b and c.
class Simplifier {
 public:
  Simplifier(Graph& graph, Op op, Type type, Operands operands)
      : g_(graph), op_(op), type_(type), a_(operands[0]), b_(operands[1]), c_(operands[2]) {}

  Value run() {
    if (const Value folded = fold(); folded != kNoValue) return folded;
    switch (op_) {
      case Op::Add: return add();
      case Op::Sub: return subtract();
      case Op::Mul: return multiply();
      case Op::And:
      case Op::Or:
      case Op::Xor: return logic();
      case Op::MaxU: return larger();
      case Op::Not: return invert();
      case Op::Shl:
      case Op::LShr:
      case Op::AShr: return shift();
      case Op::AddWithCarry: return g_.isConstant(c_, 0) ? g_.op(Op::Add, a_, b_) : kNoValue;
      case Op::SubWithBorrow: return g_.isConstant(c_, 0) ? g_.op(Op::Sub, a_, b_) : kNoValue;
      case Op::Eq: return equal();
      case Op::Select: return select();
      case Op::Lo:
      case Op::Hi: return half();
      case Op::Pack: return pack();
      case Op::FNeg: return g_.is(a_, Op::FNeg) ? g_.arg(a_, 0) : kNoValue;
      case Op::FlushDenormal: return flush();
      case Op::Ballot: return ballot();
      case Op::LaneMask: return laneMask();
      case Op::Any:
      case Op::AnyActive: return g_.constantOf(a_) ? a_ : kNoValue;
      case Op::ReadLane: return readLane();
      case Op::Active: return active();
      case Op::Part: return g_.isConstant(g_.arg(a_, 1), 0) ? g_.undef(type_) : kNoValue;
      default: return kNoValue;
    }
  }

 private:
  Value number(uint64_t bits) { return g_.constant(type_, bits); }
  bool isUndef(Value value) const { return value != kNoValue && g_.is(value, Op::Undef); }
  bool isInverse(Value x, Value y) const { return g_.is(x, Op::Not) && g_.arg(x, 0) == y; }

  // The constant in `op(x, constant)`.
  std::optional<uint64_t> constantIn(Value value, Op op) const {
    return g_.is(value, op) ? g_.constantOf(g_.arg(value, 1)) : std::nullopt;
  }

  Value fold() {
    if (!isLaneWise(op_)) return kNoValue;
    // Floating-point folding would depend on the rounding mode of the program's thread.
    if (isFloating(op_) && op_ != Op::FNeg && op_ != Op::FAbs && op_ != Op::FlushDenormal) return kNoValue;
    if (op_ == Op::Select) return kNoValue;
    std::array<uint64_t, 3> bits{};
    const Operands operands{a_, b_, c_};
    for (size_t i = 0; i < operands.size() && operands[i] != kNoValue; i++) {
      if (isUndef(operands[i])) continue;
      const auto constant = g_.constantOf(operands[i]);
      if (!constant) return kNoValue;
      bits[i] = *constant;
    }
    if (op_ == Op::Pack && isUndef(a_) && isUndef(b_)) return g_.undef(type_);
    return number(evaluatorFor(op_, g_.typeOf(a_) == Type::B64)(bits[0], bits[1], bits[2]));
  }

  Value add() {
    if (const auto addend = g_.constantOf(b_)) {
      if (*addend == 0) return a_;
      const auto inner = constantIn(a_, Op::Add);
      // Joining 32-bit constants would part the low half of a 64-bit sum from its carry.
      if (inner && type_ == Type::B64) return g_.op(Op::Add, g_.arg(a_, 0), number(*inner + *addend));
    }
    if (g_.is(a_, Op::Sub) && g_.arg(a_, 1) == b_) return g_.arg(a_, 0);
    if (g_.is(b_, Op::Sub) && g_.arg(b_, 1) == a_) return g_.arg(b_, 0);
    return kNoValue;
  }

  Value subtract() {
    if (a_ == b_) return number(0);
    const auto subtrahend = g_.constantOf(b_);
    return subtrahend ? g_.op(Op::Add, a_, number(-*subtrahend)) : kNoValue;
  }

  Value multiply() {
    const auto factor = g_.constantOf(b_);
    if (factor == 0U) return b_;
    if (factor && std::has_single_bit(*factor)) return g_.op(Op::Shl, a_, g_.b32(std::countr_zero(*factor)));
    return kNoValue;
  }

  Value logic() {
    if (a_ == b_) return op_ == Op::Xor ? number(0) : a_;
    if (isUndef(a_) || isUndef(b_)) return g_.op(op_, isUndef(a_) ? b_ : a_, number(0));
    if (isInverse(a_, b_) || isInverse(b_, a_)) return number(op_ == Op::And ? 0 : UINT64_MAX);
    if (const auto bits = g_.constantOf(b_)) {
      if (*bits == 0) return op_ == Op::And ? b_ : a_;
      if (*bits == allOnes(type_)) return op_ == Op::And ? a_ : op_ == Op::Or ? b_ : g_.op(Op::Not, a_);
      if (constantIn(a_, op_)) return g_.op(op_, g_.arg(a_, 0), g_.op(op_, g_.arg(a_, 1), b_));
    }
    // Masks stay masks while scalar code combines them.
    if (g_.is(a_, Op::Ballot) || g_.is(b_, Op::Ballot)) {
      return g_.op(Op::Ballot, g_.op(op_, g_.op(Op::LaneMask, a_), g_.op(Op::LaneMask, b_)));
    }
    const Value absorbed = absorb(a_, b_);
    return absorbed != kNoValue ? absorbed : absorb(b_, a_);
  }

  // For `inner` made from `x` and something else.
  Value absorb(Value x, Value inner) {
    const Op innerOp = g_[inner].op;
    if (innerOp != Op::And && innerOp != Op::Or && innerOp != Op::Xor) return kNoValue;
    if (g_.arg(inner, 0) != x && g_.arg(inner, 1) != x) return kNoValue;
    if (op_ == Op::Xor) return innerOp == Op::Xor ? g_.arg(inner, g_.arg(inner, 0) == x ? 1 : 0) : kNoValue;
    return innerOp == op_ ? inner : innerOp != Op::Xor ? x : kNoValue;
  }

  Value larger() {
    if (a_ == b_ || g_.isConstant(b_, 0)) return a_;
    const auto includes = [&](Value outer, Value inner) {
      return g_.is(outer, Op::MaxU) && (g_.arg(outer, 0) == inner || g_.arg(outer, 1) == inner);
    };
    return includes(a_, b_) ? a_ : includes(b_, a_) ? b_ : kNoValue;
  }

  Value invert() {
    if (g_.is(a_, Op::Not)) return g_.arg(a_, 0);
    if (g_.is(a_, Op::Ballot)) return g_.op(Op::Ballot, g_.op(Op::Not, g_.arg(a_, 0)));
    return kNoValue;
  }

  Value shift() {
    if (g_.isConstant(a_, 0)) return a_;
    const auto count = g_.constantOf(b_);
    if (!count) return kNoValue;
    if (*count >= bitWidth(type_)) return g_.op(op_, a_, g_.b32(*count % bitWidth(type_)));
    if (*count == 0) return a_;
    // How compilers extend and scale an index in one step.
    if (op_ != Op::Shl && *count <= 32 && g_.is(a_, Op::Pack) && g_.isConstant(g_.arg(a_, 0), 0)) {
      const Value extended = g_.op(op_ == Op::AShr ? Op::SExt : Op::ZExt, g_.arg(a_, 1));
      return g_.op(Op::Shl, extended, g_.b32(32 - *count));
    }
    return kNoValue;
  }

  Value equal() {
    if (a_ == b_) return g_.boolean(true);
    const auto bits = g_.constantOf(b_);
    if (bits == 0U && g_.is(a_, Op::Ballot)) return g_.op(Op::Not, g_.op(Op::Any, g_.arg(a_, 0)));
    if (bits && g_.is(a_, Op::Select) && g_.constantOf(g_.arg(a_, 1)) && g_.constantOf(g_.arg(a_, 2))) {
      const Value ifTrue = g_.op(Op::Eq, g_.arg(a_, 1), b_);
      return g_.op(Op::Select, g_.arg(a_, 0), ifTrue, g_.op(Op::Eq, g_.arg(a_, 2), b_));
    }
    return kNoValue;
  }

  Value select() {
    if (const auto condition = g_.constantOf(a_)) return *condition != 0 ? b_ : c_;
    if (b_ == c_ || isUndef(c_)) return b_;
    if (isUndef(a_) || isUndef(b_)) return c_;
    if (g_.is(a_, Op::Not)) return g_.op(Op::Select, g_.arg(a_, 0), c_, b_);
    if (g_.is(b_, Op::Select) && g_.arg(b_, 0) == a_) return g_.op(Op::Select, a_, g_.arg(b_, 1), c_);
    if (g_.is(c_, Op::Select) && g_.arg(c_, 0) == a_) return g_.op(Op::Select, a_, b_, g_.arg(c_, 2));
    if (type_ != Type::Bool) return kNoValue;
    if (const auto bit = g_.constantOf(b_)) {
      return *bit != 0 ? g_.op(Op::Or, a_, c_) : g_.op(Op::And, g_.op(Op::Not, a_), c_);
    }
    if (const auto bit = g_.constantOf(c_)) {
      return *bit != 0 ? g_.op(Op::Or, g_.op(Op::Not, a_), b_) : g_.op(Op::And, a_, b_);
    }
    return kNoValue;
  }

  Value half() {
    const bool low = op_ == Op::Lo;
    switch (g_[a_].op) {
      case Op::Pack: return g_.arg(a_, low ? 0 : 1);
      case Op::ZExt: return low ? g_.arg(a_, 0) : number(0);
      case Op::SExt: return low ? g_.arg(a_, 0) : g_.op(Op::AShr, g_.arg(a_, 0), g_.b32(31));
      case Op::Part: {
        const Value load = g_.arg(a_, 0);
        return g_.make(Op::Part, Type::B32, {&load, 1}, g_[a_].imm + (low ? 0 : 4));
      }
      default: return kNoValue;
    }
  }

  Value pack() {
    if (g_.is(a_, Op::Lo) && g_.is(b_, Op::Hi) && g_.arg(a_, 0) == g_.arg(b_, 0)) return g_.arg(a_, 0);
    if (g_.isConstant(b_, 0) || isUndef(b_)) return g_.op(Op::ZExt, a_);
    if (constantIn(b_, Op::AShr) == 31U && g_.arg(b_, 0) == a_) return g_.op(Op::SExt, a_);
    if (g_.is(a_, Op::Part) && g_.is(b_, Op::Part) && g_.arg(a_, 0) == g_.arg(b_, 0) &&
        g_[a_].imm + 4 == g_[b_].imm) {
      const Value load = g_.arg(a_, 0);
      return g_.make(Op::Part, Type::B64, {&load, 1}, g_[a_].imm);
    }
    return kNoValue;
  }

  Value flush() {
    if (g_.is(a_, Op::FNeg) || g_.is(a_, Op::FAbs)) {
      return g_.op(g_[a_].op, g_.op(Op::FlushDenormal, g_.arg(a_, 0)));
    }
    return g_.is(a_, Op::FlushDenormal) || isScaledUp(a_) ? a_ : kNoValue;
  }

  // The maths library's `x * (x < tiny ? huge : 1)`, with which it keeps denormals from such instructions.
  bool isScaledUp(Value product) const {
    if (type_ != Type::B32 || !g_.is(product, Op::FMul)) return false;
    const auto atLeast = [&](Value value, float least) {
      const auto bits = g_.constantOf(value);
      return bits && std::bit_cast<float>(static_cast<uint32_t>(*bits)) >= least;
    };
    const auto scales = [&](Value factor, Value x) {
      if (!g_.is(factor, Op::Select) || !g_.isConstant(g_.arg(factor, 2), std::bit_cast<uint32_t>(1.0F)))
        return false;
      const Value isTiny = g_.arg(factor, 0);
      return g_.is(isTiny, Op::FLt) && g_.arg(isTiny, 0) == x && atLeast(g_.arg(isTiny, 1), 0x1p-126F) &&
             atLeast(g_.arg(factor, 1), 0x1p23F);
    };
    return scales(g_.arg(product, 0), g_.arg(product, 1)) || scales(g_.arg(product, 1), g_.arg(product, 0));
  }

  Value ballot() {
    if (const auto bit = g_.constantOf(a_)) return number(-*bit);
    return kNoValue;
  }

  Value laneMask() {
    if (g_.is(a_, Op::Ballot)) return g_.arg(a_, 0);
    if (isUndef(a_)) return g_.undef(type_);
    const auto bits = g_.constantOf(a_);
    return bits == 0U || bits == UINT64_MAX ? number(*bits) : kNoValue;
  }

  Value readLane() {
    const auto lane = g_.constantOf(b_);
    Value source = a_;
    // Compilers keep spilled scalars in the lanes of one register.
    for (uint32_t step = 0; lane && step < 4 * kWaveSize && g_.is(source, Op::WriteLane); step++) {
      const auto written = g_.constantOf(g_.arg(source, 2));
      if (!written) break;
      if (*written % kWaveSize == *lane % kWaveSize) return g_.arg(source, 1);
      source = g_.arg(source, 0);
    }
    if (g_.constantOf(source) || isUndef(source)) return source;
    return source != a_ ? g_.op(Op::ReadLane, source, b_) : kNoValue;
  }

  Value active() {
    if (g_.isConstant(b_, 1) || g_.constantOf(a_) || isUndef(a_)) return a_;
    if (g_.is(a_, Op::Select) && g_.arg(a_, 0) == b_) return g_.arg(a_, 1);
    if (g_.is(a_, Op::Select) && isInverse(b_, g_.arg(a_, 0))) return g_.arg(a_, 2);
    if (type_ == Type::Bool && g_.is(a_, Op::And)) {
      if (g_.arg(a_, 0) == b_) return g_.arg(a_, 1);
      if (g_.arg(a_, 1) == b_) return g_.arg(a_, 0);
    }
    return kNoValue;
  }

  Graph& g_;
  Op op_;
  Type type_;
  Value a_;
  Value b_;
  Value c_;
};

}  // namespace

Value simplify(Graph& graph, Op op, Type type, Operands operands) {
  return Simplifier(graph, op, type, operands).run();
}

}  // namespace wavetank::ir
