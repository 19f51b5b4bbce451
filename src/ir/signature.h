// The operand and result types of each operation.
#pragma once

#include "ir/ir.h"

namespace wavetank::ir {

enum class Result : uint8_t { Void, Bool, B32, B64, Same, Second, Given };

struct Signature {
  int operands;  // -1 for any number
  Result result;
};

inline constexpr Signature kSignatures[] = {
#define OP(name, operands, result, traits) {operands, Result::result},
#include "ir/ops.def"
#undef OP
};

constexpr Signature signature(Op op) { return kSignatures[static_cast<size_t>(op)]; }

// The type of a pure operation's operand, where `sizing` is the type that its user chose.
constexpr Type operandType(Op op, size_t position, Type sizing) {
  switch (op) {
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return position == 0 ? sizing : Type::B32;
    case Op::Select: return position == 0 ? Type::Bool : sizing;
    case Op::Active: return position == 0 ? sizing : Type::Bool;
    case Op::AddWithCarry:
    case Op::Carry:
    case Op::SubWithBorrow:
    case Op::Borrow:
    case Op::Permute: return position == 2 ? Type::Bool : Type::B32;
    case Op::Ballot:
    case Op::Any:
    case Op::AnyActive: return Type::Bool;
    case Op::Lo:
    case Op::Hi:
    case Op::DoubleToFloat:
    case Op::LaneMask: return Type::B64;
    case Op::MulHiU:
    case Op::MulHiS:
    case Op::Pack:
    case Op::ZExt:
    case Op::SExt:
    case Op::FloatToDouble:
    case Op::HalfToFloat:
    case Op::FloatToHalf:
    case Op::SignedToFloat:
    case Op::UnsignedToFloat:
    case Op::SignedToDouble:
    case Op::UnsignedToDouble:
    case Op::ReadLane:
    case Op::WriteLane:
    case Op::Shuffle: return Type::B32;
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Not: return sizing;
    default: return sizing == Type::B64 ? Type::B64 : Type::B32;
  }
}

constexpr Type resultType(Op op, Type sizing) {
  const Result result = signature(op).result;
  return result >= Result::Same ? sizing : static_cast<Type>(result);
}

}  // namespace wavetank::ir
