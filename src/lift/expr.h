// IR values with operators, so that an instruction's meaning reads like its definition.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "ir/graph.h"

namespace wavetank::lift {

using ir::Op;
using ir::Type;

struct Expr {
  ir::Graph* graph = nullptr;
  ir::Value value = ir::kNoValue;

  bool exists() const { return graph != nullptr; }
  bool isSameAs(Expr other) const { return value == other.value; }
  Type type() const { return graph->typeOf(value); }
  bool isWide() const { return type() == Type::B64; }
  uint32_t width() const { return ir::bitWidth(type()); }
  std::optional<uint64_t> constant() const { return graph->constantOf(value); }

  // Constants of this value's type.
  Expr withBits(uint64_t bits) const;
  Expr withNumber(double number) const;
};

// A value, or an integer that takes the type of the value that it meets.
class Term {
 public:
  Term(Expr expr) : expr_(expr) {}  // NOLINT(google-explicit-constructor)
  template <std::integral Integer>
  Term(Integer number) : bits_(static_cast<uint64_t>(number)) {}  // NOLINT(google-explicit-constructor)

  Type typeOr(Type other) const { return expr_.exists() ? expr_.type() : other; }
  Expr as(Type type, ir::Graph* graph) const;
  Expr like(Expr other) const { return as(other.type(), other.graph); }

 private:
  Expr expr_;
  uint64_t bits_ = 0;
};

Expr apply(Op op, Expr a);
Expr apply(Op op, Expr a, Term b);
Expr apply(Op op, Expr a, Expr b, Expr c);

// The operators are those of unsigned integers; &, |, ^ and ~ also serve for conditions.
Expr operator+(Expr a, Term b);
Expr operator-(Expr a, Term b);
Expr operator*(Expr a, Term b);
Expr operator&(Expr a, Term b);
Expr operator|(Expr a, Term b);
Expr operator^(Expr a, Term b);
Expr operator~(Expr a);
Expr operator-(Expr a);
Expr operator<<(Expr a, Term count);
Expr operator>>(Expr a, Term count);
Expr shiftRightSigned(Expr a, Term count);

Expr equal(Expr a, Term b);
Expr isSet(Expr a);  // in any bit
Expr isNegative(Expr a);
Expr lessSigned(Expr a, Term b);
Expr lessUnsigned(Expr a, Term b);
Expr minSigned(Expr a, Term b);
Expr maxSigned(Expr a, Term b);
Expr minUnsigned(Expr a, Term b);
Expr maxUnsigned(Expr a, Term b);
Expr clampSigned(Expr a, int64_t least, int64_t most);

// B32 if both choices are plain integers.
Expr select(Expr condition, Term ifTrue, Term ifFalse);

// Each of these leaves a value alone that already has the width asked for.
Expr low(Expr a);
Expr zeroExtend(Expr a);
Expr signExtend(Expr a);
Expr high(Expr a);
Expr pack(Expr lowWord, Expr highWord);
Expr packHalves(Expr lowHalf, Expr highHalf);

// Fields of a B32.
Expr bitField(Expr a, uint32_t offset, uint32_t width);
Expr signedField(Expr a, uint32_t offset, uint32_t width);
Expr insertField(Expr a, uint32_t offset, uint32_t width, Expr field);
Expr testBit(Expr a, Term position);

// In the precision of their operands.
Expr fadd(Expr a, Expr b);
Expr fsub(Expr a, Expr b);
Expr fmul(Expr a, Expr b);
Expr fma(Expr a, Expr b, Expr c);
Expr fneg(Expr a);
Expr fabs(Expr a);
Expr fmin(Expr a, Expr b);
Expr fmax(Expr a, Expr b);
Expr fless(Expr a, Expr b);
Expr fequal(Expr a, Expr b);
Expr isNan(Expr a);

}  // namespace wavetank::lift
