#include "compiler/arithmetic.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "ir/evaluate.h"
#include "support/error.h"

namespace wavetank::compiler {
namespace {

using ir::Op;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;  // NOLINT(readability-identifier-naming)

class Operation {
 public:
  Operation(Builder& builder, llvm::ArrayRef<Value*> operands)
      : b_(builder),
        x_(operands[0]),
        y_(operands.size() > 1 ? operands[1] : nullptr),
        z_(operands.size() > 2 ? operands[2] : nullptr) {}

  Value* integer(Op op) {
    switch (op) {
      case Op::Add: return b_.CreateAdd(x_, y_);
      case Op::Sub: return b_.CreateSub(x_, y_);
      case Op::Mul: return b_.CreateMul(x_, y_);
      case Op::MulHiU: return high(b_.CreateMul(widen(x_), widen(y_)));
      case Op::MulHiS: return high(b_.CreateMul(b_.CreateSExt(x_, ints(64)), b_.CreateSExt(y_, ints(64))));
      case Op::And: return b_.CreateAnd(x_, y_);
      case Op::Or: return b_.CreateOr(x_, y_);
      case Op::Xor: return b_.CreateXor(x_, y_);
      case Op::Not: return b_.CreateNot(x_);
      case Op::Shl: return b_.CreateShl(x_, count());
      case Op::LShr: return b_.CreateLShr(x_, count());
      case Op::AShr: return b_.CreateAShr(x_, count());
      case Op::MinS: return b_.CreateBinaryIntrinsic(Intrinsic::smin, x_, y_);
      case Op::MaxS: return b_.CreateBinaryIntrinsic(Intrinsic::smax, x_, y_);
      case Op::MinU: return b_.CreateBinaryIntrinsic(Intrinsic::umin, x_, y_);
      case Op::MaxU: return b_.CreateBinaryIntrinsic(Intrinsic::umax, x_, y_);
      case Op::PopCount: return b_.CreateUnaryIntrinsic(Intrinsic::ctpop, x_);
      case Op::LeadingZeros: return b_.CreateIntrinsic(Intrinsic::ctlz, x_->getType(), {x_, b_.getFalse()});
      case Op::TrailingZeros: return b_.CreateIntrinsic(Intrinsic::cttz, x_->getType(), {x_, b_.getFalse()});
      case Op::BitReverse: return b_.CreateUnaryIntrinsic(Intrinsic::bitreverse, x_);
      case Op::AddWithCarry: return b_.CreateAdd(b_.CreateAdd(x_, y_), carryIn());
      case Op::Carry: return carryOut();
      case Op::SubWithBorrow: return b_.CreateSub(b_.CreateSub(x_, y_), carryIn());
      case Op::Borrow: return borrowOut();
      case Op::Eq: return b_.CreateICmpEQ(x_, y_);
      case Op::LtS: return b_.CreateICmpSLT(x_, y_);
      case Op::LtU: return b_.CreateICmpULT(x_, y_);
      case Op::Select: return b_.CreateSelect(x_, y_, z_);
      case Op::Lo: return b_.CreateTrunc(x_, ints(32));
      case Op::Hi: return high(x_);
      case Op::Pack: return pack();
      case Op::ZExt: return widen(x_);
      case Op::SExt: return b_.CreateSExt(x_, ints(64));
      default: internalError("an integer operation has no code");
    }
  }

  Value* floating(Op op) {
    Value* x = real(x_);
    Value* y = y_ != nullptr ? real(y_) : nullptr;
    Value* one = llvm::ConstantFP::get(x->getType(), 1.0);
    switch (op) {
      case Op::FEq: return b_.CreateFCmpOEQ(x, y);
      case Op::FNe: return b_.CreateFCmpONE(x, y);
      case Op::FLt: return b_.CreateFCmpOLT(x, y);
      case Op::FLe: return b_.CreateFCmpOLE(x, y);
      case Op::FUnordered: return b_.CreateFCmpUNO(x, y);
      case Op::FAdd: return b_.CreateFAdd(x, y);
      case Op::FSub: return b_.CreateFSub(x, y);
      case Op::FMul: return b_.CreateFMul(x, y);
      case Op::FDiv: return b_.CreateFDiv(x, y);
      case Op::Fma: return b_.CreateIntrinsic(Intrinsic::fma, x->getType(), {x, y, real(z_)});
      case Op::FSqrt: return b_.CreateUnaryIntrinsic(Intrinsic::sqrt, x);
      case Op::FRcp: return b_.CreateFDiv(one, x);
      case Op::FRsq: return b_.CreateFDiv(one, b_.CreateUnaryIntrinsic(Intrinsic::sqrt, x));
      case Op::FNeg: return b_.CreateFNeg(x);
      case Op::FAbs: return b_.CreateUnaryIntrinsic(Intrinsic::fabs, x);
      case Op::FMin:
      case Op::FMax: return extreme(x, y, op == Op::FMin);
      case Op::FFloor: return b_.CreateUnaryIntrinsic(Intrinsic::floor, x);
      case Op::FCeil: return b_.CreateUnaryIntrinsic(Intrinsic::ceil, x);
      case Op::FTrunc: return b_.CreateUnaryIntrinsic(Intrinsic::trunc, x);
      case Op::FRoundEven: return b_.CreateUnaryIntrinsic(Intrinsic::roundeven, x);
      case Op::FlushDenormal: return flush(x);
      case Op::FloatToDouble: return b_.CreateFPExt(x, reals(64));
      case Op::DoubleToFloat: return b_.CreateFPTrunc(x, reals(32));
      case Op::HalfToFloat: return b_.CreateFPExt(real(b_.CreateTrunc(x_, ints(16))), reals(32));
      case Op::FloatToHalf: return b_.CreateZExt(bits(b_.CreateFPTrunc(x, reals(16))), ints(32));
      case Op::SignedToFloat: return b_.CreateSIToFP(x_, reals(32));
      case Op::UnsignedToFloat: return b_.CreateUIToFP(x_, reals(32));
      case Op::SignedToDouble: return b_.CreateSIToFP(x_, reals(64));
      case Op::UnsignedToDouble: return b_.CreateUIToFP(x_, reals(64));
      case Op::ToSigned: return saturate(x, b_.CreateFPToSI(x, ints(32)), -0x1p31, 0x1p31);
      case Op::ToUnsigned: return saturate(x, b_.CreateFPToUI(x, ints(32)), 0, 0x1p32);
      default: internalError("a floating-point operation has no code");
    }
  }

  Value* hidden() {
    Value* x = real(x_);
    return bits(b_.CreateArithmeticFence(x, x->getType()));
  }

  Value* bits(Value* value) { return b_.CreateBitCast(value, ints(value->getType()->getScalarSizeInBits())); }

 private:
  llvm::Type* ints(unsigned width) { return x_->getType()->getWithNewType(b_.getIntNTy(width)); }
  llvm::Type* reals(unsigned width) {
    return x_->getType()->getWithNewType(width == 64   ? b_.getDoubleTy()
                                         : width == 32 ? b_.getFloatTy()
                                                       : b_.getHalfTy());
  }
  Value* real(Value* value) {
    return b_.CreateBitCast(value, reals(value->getType()->getScalarSizeInBits()));
  }
  Value* widen(Value* value) { return b_.CreateZExt(value, ints(64)); }
  Value* high(Value* value) { return b_.CreateTrunc(b_.CreateLShr(value, 32), ints(32)); }
  Value* carryIn() { return b_.CreateZExt(z_, ints(32)); }

  Value* count() {
    return b_.CreateZExt(b_.CreateAnd(y_, x_->getType()->getScalarSizeInBits() - 1), x_->getType());
  }

  Value* carryOut() {
    Value* sum = b_.CreateAdd(x_, y_);
    Value* overflows = b_.CreateICmpULT(sum, x_);
    return b_.CreateOr(
        overflows, b_.CreateAnd(b_.CreateICmpEQ(sum, llvm::Constant::getAllOnesValue(sum->getType())), z_));
  }

  Value* borrowOut() {
    Value* less = b_.CreateICmpULT(x_, y_);
    return b_.CreateOr(less, b_.CreateAnd(b_.CreateICmpEQ(x_, y_), z_));
  }

  Value* pack() {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(x_->getType());
    if (vector != nullptr) {
      return b_.CreateBitCast(
          b_.CreateShuffleVector(x_, y_, llvm::createInterleaveMask(vector->getNumElements(), 2)), ints(64));
    }
    Value* low = widen(x_);
    return b_.CreateOr(low, b_.CreateShl(widen(y_), 32));
  }

  Value* extreme(Value* x, Value* y, bool least) {
    Value* wins = least ? b_.CreateFCmpOLT(x, y) : b_.CreateFCmpOGT(x, y);
    const llvm::APFloat* bound = nullptr;
    // Against a constant that wins every tie, the host's own instruction is exact.
    if (llvm::PatternMatch::match(y, llvm::PatternMatch::m_APFloat(bound)) && !bound->isNaN() &&
        !(bound->isZero() && bound->isNegative() == !least)) {
      return b_.CreateSelect(wins, x, y);
    }
    Value* winner = bits(b_.CreateSelect(wins, x, y));
    Value* known = b_.CreateSelect(b_.CreateFCmpUNO(y, y), x_, winner);
    Value* tied = least ? b_.CreateOr(x_, y_) : b_.CreateAnd(x_, y_);
    return b_.CreateSelect(b_.CreateFCmpOEQ(x, y), tied, known);
  }

  Value* flush(Value* x) {
    Value* exponent = b_.CreateAnd(x_, bits(llvm::ConstantFP::getInfinity(x->getType())));
    Value* sign = b_.CreateAnd(x_, bits(llvm::ConstantFP::getZero(x->getType(), true)));
    return b_.CreateSelect(b_.CreateIsNull(exponent), sign, x_);
  }

  // LLVM's own saturating conversions go lane by lane.
  Value* saturate(Value* x, Value* converted, double least, double end) {
    const auto number = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };
    const auto whole = [&](double value) {
      return llvm::ConstantInt::get(ints(32), static_cast<uint32_t>(static_cast<int64_t>(value)));
    };
    Value* result = b_.CreateSelect(b_.CreateFCmpOGT(x, number(least)), converted, whole(least));
    result = b_.CreateSelect(b_.CreateFCmpOGE(x, number(end)), whole(end - 1), result);
    return least == 0 ? result : b_.CreateSelect(b_.CreateFCmpUNO(x, x), whole(0), result);
  }

  Builder& b_;
  Value* x_;
  Value* y_;
  Value* z_;
};

}  // namespace

llvm::Value* emitLaneWise(Builder& builder, ir::Op op, llvm::ArrayRef<llvm::Value*> operands) {
  Operation operation(builder, operands);
  return ir::isFloating(op) ? operation.bits(operation.floating(op)) : operation.integer(op);
}

llvm::Value* hideFloat(Builder& builder, llvm::Value* value) { return Operation(builder, value).hidden(); }

}  // namespace wavetank::compiler
