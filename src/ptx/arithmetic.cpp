// The operations that each lane does for itself.
#include <fmt/format.h>

#include "ir/evaluate.h"
#include "ptx/values.h"
#include "support/error.h"

namespace wavetank::ptx {
namespace {

using ir::Node;
using ir::Op;
using ir::Type;
using ir::Value;

// The instruction that is the whole of an operation, less the width of its first operand. An explicit
// rounding mode also keeps the driver from fusing a product into a sum.
std::string_view stemOf(Op op) {
  switch (op) {
    case Op::Add: return "add.s";
    case Op::Sub: return "sub.s";
    case Op::Mul: return "mul.lo.s";
    case Op::MulHiU: return "mul.hi.u";
    case Op::MulHiS: return "mul.hi.s";
    case Op::And: return "and.b";
    case Op::Or: return "or.b";
    case Op::Xor: return "xor.b";
    case Op::Not: return "not.b";
    case Op::MinS: return "min.s";
    case Op::MaxS: return "max.s";
    case Op::MinU: return "min.u";
    case Op::MaxU: return "max.u";
    case Op::BitReverse: return "brev.b";
    case Op::Eq: return "setp.eq.b";
    case Op::LtS: return "setp.lt.s";
    case Op::LtU: return "setp.lt.u";
    case Op::FEq: return "setp.eq.f";
    case Op::FNe: return "setp.ne.f";
    case Op::FLt: return "setp.lt.f";
    case Op::FLe: return "setp.le.f";
    case Op::FUnordered: return "setp.nan.f";
    case Op::Lo: return "cvt.u32.u";
    case Op::ZExt: return "cvt.u64.u";
    case Op::SExt: return "cvt.s64.s";
    case Op::FAdd: return "add.rn.f";
    case Op::FSub: return "sub.rn.f";
    case Op::FMul: return "mul.rn.f";
    case Op::FDiv: return "div.rn.f";
    case Op::Fma: return "fma.rn.f";
    case Op::FSqrt: return "sqrt.rn.f";
    case Op::FRsq: return "rsqrt.approx.f";
    case Op::FMin: return "min.f";
    case Op::FMax: return "max.f";
    case Op::FloatToDouble: return "cvt.f64.f";
    case Op::DoubleToFloat: return "cvt.rn.f32.f";
    case Op::SignedToFloat: return "cvt.rn.f32.s";
    case Op::UnsignedToFloat: return "cvt.rn.f32.u";
    case Op::SignedToDouble: return "cvt.rn.f64.s";
    case Op::UnsignedToDouble: return "cvt.rn.f64.u";
    default: return "";
  }
}

bool readsFloats(Op op) {
  return ir::isFloating(op) && (op < Op::SignedToFloat || op > Op::UnsignedToDouble);
}

class Arithmetic {
 public:
  Arithmetic(Values& values, Value value, uint32_t half)
      : values_(values),
        w_(values.writer),
        f_(values.function),
        node_(f_[value]),
        half_(half),
        to_(values.home(value, half)),
        type_(f_[node_.args[ir::sizingOperand(node_.op)]].type) {}

  void write() {
    if (type_ == Type::Bool) return logic();
    if (widensProduct() || flushesByItself()) return;
    if (const std::string_view stem = stemOf(node_.op); !stem.empty()) return single(sized(stem, type_));
    if (ir::isFloating(node_.op)) return floating();
    integer();
  }

 private:
  Operand arg(size_t position) { return values_.read(node_.args[position], half_); }
  // The assembler of CUDA 13.0 takes `0 <= abs(x)` to be true, even of a NaN.
  Operand floatArg(size_t position) {
    const bool isComparedWithZero = node_.type == Type::Bool && argNode(position).op == Op::FAbs &&
                                    argNode(1 - position).op == Op::Const &&
                                    (argNode(1 - position).imm & ~signBit()) == 0;
    return isComparedWithZero ? arg(position) : values_.readAsFloat(node_.args[position], half_);
  }
  Operand registerArg(size_t position) { return values_.readInRegister(node_.args[position], half_); }
  const Node& argNode(size_t position) const { return f_[node_.args[position]]; }

  void single(std::string_view name) {
    std::string sources;
    for (size_t i = 0; i < node_.args.size(); i++)
      sources += (i == 0 ? "" : ", ") + (readsFloats(node_.op) ? floatArg(i) : arg(i));
    w_.op(name, {to_, sources});
  }

  void logic() {
    switch (node_.op) {
      case Op::And: return w_.move(Type::Bool, to_, w_.both(arg(0), arg(1)));
      case Op::Or: return single("or.pred");
      case Op::Xor: return single("xor.pred");
      case Op::Not: return single("not.pred");
      case Op::Eq: return w_.op("not.pred", {to_, w_.test("xor.pred", {arg(0), arg(1)})});
      case Op::Select: {
        const Operand otherwise = w_.both(w_.test("not.pred", {arg(0)}), arg(2));
        return w_.op("or.pred", {to_, w_.both(arg(0), arg(1)), otherwise});
      }
      default: internalError(fmt::format("no PTX for {} of Bools", name(node_.op)));
    }
  }

  // The card multiplies two words into 64 bits, and adds a pointer to that, in one instruction.
  bool widensProduct() {
    constexpr uint64_t kLongestShift = 30;
    if (type_ != Type::B64 || (node_.op != Op::Mul && node_.op != Op::Shl)) return false;
    const Node& a = argNode(0);
    const Node& b = argNode(1);
    if (a.op != Op::SExt && a.op != Op::ZExt) return false;
    Operand factor;
    if (node_.op == Op::Shl) {
      if (b.op == Op::Const && b.imm <= kLongestShift) factor = number(uint64_t{1} << b.imm);
    } else if (b.op == a.op) {
      factor = values_.read(b.args[0], half_);
    } else if (b.op == Op::Const && b.imm <= (a.op == Op::SExt ? INT32_MAX : UINT32_MAX)) {
      factor = number(b.imm);
    }
    if (factor.empty()) return false;
    w_.op(a.op == Op::SExt ? "mul.wide.s32" : "mul.wide.u32", {to_, values_.read(a.args[0], half_), factor});
    return true;
  }

  // The card's quick forms flush as AMD's do.
  bool flushesByItself() {
    if (type_ != Type::B32) return false;
    const bool isReciprocal = node_.op == Op::FlushDenormal && argNode(0).op == Op::FRcp;
    if (!isReciprocal && node_.op != Op::FRsq && node_.op != Op::FSqrt) return false;
    const Node& input = isReciprocal ? f_[argNode(0).args[0]] : argNode(0);
    if (input.op != Op::FlushDenormal) return false;
    const char* name = isReciprocal           ? "rcp.approx.ftz.f32"
                       : node_.op == Op::FRsq ? "rsqrt.approx.ftz.f32"
                                              : "sqrt.rn.ftz.f32";
    w_.op(name, {to_, values_.readAsFloat(input.args[0], half_)});
    return true;
  }

  // PTX clamps a count where the IR wraps it.
  void shift(std::string_view stem) {
    const uint64_t counts = ir::bitWidth(type_) - 1;
    const Bits& known = values_.facts.bits(node_.args[1]);
    const Operand count = known.constant()       ? number(known.ones & counts)
                          : known.most <= counts ? arg(1)
                                                 : w_.b32("and.b32", {arg(1), number(counts)});
    w_.op(sized(stem, type_), {to_, arg(0), count});
  }

  void count(std::string_view stem, const Operand& source) {
    w_.op(type_ == Type::B64 ? "cvt.u64.u32" : "mov.b32", {to_, w_.b32(sized(stem, type_), {source})});
  }

  void withCarry() {
    const bool adds = node_.op == Op::AddWithCarry || node_.op == Op::Carry;
    const char* step = adds ? "add.s32" : "sub.s32";
    const Operand in = w_.b32("selp.b32", {"1", "0", arg(2)});
    const Operand partial = w_.b32(step, {arg(0), arg(1)});
    if (node_.type == Type::B32) return w_.op(step, {to_, partial, in});
    const Operand first = w_.test("setp.lt.u32", {adds ? partial : arg(0), arg(1)});
    if (arg(2) == kFalse) return w_.move(Type::Bool, to_, first);
    w_.op("setp.lt.or.u32", {to_, adds ? w_.b32(step, {partial, in}) : partial, in, first});
  }

  void select() {
    const Operand condition = arg(0);
    if (condition == kTrue || condition == kFalse)
      return w_.move(type_, to_, arg(condition == kTrue ? 1 : 2));
    w_.op(sized("selp.b", type_), {to_, arg(1), arg(2), condition});
  }

  void integer() {
    switch (node_.op) {
      case Op::Shl: return shift("shl.b");
      case Op::LShr: return shift("shr.u");
      case Op::AShr: return shift("shr.s");
      case Op::PopCount: return count("popc.b", arg(0));
      case Op::LeadingZeros: return count("clz.b", arg(0));
      case Op::TrailingZeros: return count("clz.b", w_.make(type_, sized("brev.b", type_), {arg(0)}));
      case Op::AddWithCarry:
      case Op::Carry:
      case Op::SubWithBorrow:
      case Op::Borrow: return withCarry();
      case Op::Select: return select();
      case Op::Hi: return w_.move(Type::B32, to_, w_.unpack(registerArg(0))[1]);
      case Op::Pack: {
        const Operand low = registerArg(0);
        return w_.move(Type::B64, to_, w_.pack(low, registerArg(1)));
      }
      default: internalError(fmt::format("no PTX for {}", name(node_.op)));
    }
  }

  uint64_t signBit() const { return uint64_t{1} << (ir::bitWidth(type_) - 1); }

  void flush() {
    if (type_ == Type::B32) return w_.op("add.rn.ftz.f32", {to_, floatArg(0), "0f80000000"});
    const Operand exponent = w_.b64("and.b64", {arg(0), "0x7ff0000000000000"});
    const Operand isTiny = w_.test("setp.eq.b64", {exponent, "0"});
    w_.op("selp.b64", {to_, w_.b64("and.b64", {arg(0), number(signBit())}), arg(0), isTiny});
  }

  // From a double, the card makes a NaN the least integer.
  void toInteger(std::string_view stem) {
    if (type_ == Type::B32) return single(sized(stem, type_));
    const Operand source = floatArg(0);
    const Operand isNan = w_.test("setp.nan.f64", {source, source});
    w_.op("selp.b32", {to_, "0", w_.b32(sized(stem, type_), {source}), isNan});
  }

  void round(std::string_view mode) { single(fmt::format("cvt.{0}.f{1}.f{1}", mode, ir::bitWidth(type_))); }

  void floating() {
    switch (node_.op) {
      case Op::FRcp: return single(type_ == Type::B32 ? "rcp.approx.f32" : "rcp.rn.f64");
      case Op::FNeg: return w_.op(sized("xor.b", type_), {to_, arg(0), number(signBit())});
      case Op::FAbs: return w_.op(sized("and.b", type_), {to_, arg(0), number(signBit() - 1)});
      case Op::FFloor: return round("rmi");
      case Op::FCeil: return round("rpi");
      case Op::FTrunc: return round("rzi");
      case Op::FRoundEven: return round("rni");
      case Op::FlushDenormal: return flush();
      case Op::HalfToFloat:
        w_.op("cvt.u16.u32", {"%half", arg(0)});
        return w_.op("cvt.f32.f16", {to_, "%half"});
      case Op::FloatToHalf:
        w_.op("cvt.rn.f16.f32", {"%half", floatArg(0)});
        return w_.op("cvt.u32.u16", {to_, "%half"});
      case Op::ToSigned: return toInteger("cvt.rzi.s32.f");
      case Op::ToUnsigned: return toInteger("cvt.rzi.u32.f");
      default: internalError(fmt::format("no PTX for {}", name(node_.op)));
    }
  }

  Values& values_;
  Writer& w_;
  const ir::Function& f_;
  const Node& node_;
  uint32_t half_;
  Operand to_;
  Type type_;  // of the operands
};

}  // namespace

void writeArithmetic(Values& values, Value value, uint32_t half) { Arithmetic(values, value, half).write(); }

}  // namespace wavetank::ptx
