// Arithmetic instructions, scalar and vector. Operand types, modifiers, denormal modes, packing, DPP, SDWA
// and register indexing are dealt with here, so an instruction is a function of plain values.
#pragma once

#include <string_view>

#include "lift/expr.h"
#include "lift/semantics.h"
#include "lift/wave.h"

namespace wavetank::lift {

enum AluFlag : uint32_t {
  kSetsScc = 1U << 0,        // to whether the result is not zero
  kReadsDst = 1U << 1,       // as `c`
  kRawBits = 1U << 2,        // floats take abs and neg, but are neither converted nor flushed
  kFlushesInputs = 1U << 3,  // whatever the mode is
  kFlushesResult = 1U << 4,
  kKeepsOtherHalf = 1U << 5,  // from gfx9; a 16-bit result otherwise clears it, unless it has op_sel
  kWritesHighHalf = 1U << 6,
  kWritesExec = 1U << 7,
  kKeepsDenormalInputs = 1U << 8,  // whatever the mode is

};

// Sources arrive as their types say: 16-bit integers extended to B32, halves as floats, lane masks as Bool.
// Results go back the same way, and a 16-bit integer is clamped if the instruction asks for it. The function
// of a packed instruction runs once for each half.
class Alu {
 public:
  using Function = Expr (*)(Alu&);

  Alu(Wave& itsWave, const isa::Instruction& instruction, uint32_t flags)
      : wave(itsWave), in(instruction), flags_(flags) {}

  void run(Function function);

  // What the low or high half of a packed operation sees of a source.
  Expr source(uint32_t which, bool forHighHalf);
  // With its modifiers, but no flushing.
  Expr rawSource(uint32_t which, bool forHighHalf = false);

  Wave& wave;
  const isa::Instruction& in;
  Expr a;
  Expr b;
  Expr c;
  bool isHighHalf = false;
  Expr flag;  // set by the function: the carry out, or SCC

 private:
  Expr readWord(uint32_t which, uint32_t word);
  Expr compute(Function function, bool forHighHalf);
  Expr finishFloat(Expr result, isa::OperandType type);
  Expr keepsDenormals(isa::OperandType type, bool inResult);
  Expr mergeWord(Expr result);
  void writeWord(uint32_t word, Expr value);
  void writeMask(const isa::Operand& operand, Expr condition);
  void writeResult(Expr result);

  uint32_t flags_;
  Expr mask_;                  // the lanes that are written
  std::array<Expr, 2> moved_;  // the words of the first source, after DPP
};

void addAlu(SemanticsTable& table, std::string_view names, Alu::Function function, uint32_t flags = 0);

template <Op kOp>
Expr unary(Alu& x) {
  return apply(kOp, x.a);
}

template <Op kOp>
Expr binary(Alu& x) {
  return apply(kOp, x.a, x.b);
}

template <Op kOp>
Expr reversed(Alu& x) {
  return apply(kOp, x.b, x.a);
}

template <Op kOp>
Expr ternary(Alu& x) {
  return apply(kOp, apply(kOp, x.a, x.b), x.c);
}

inline Expr move(Alu& x) { return x.a; }

}  // namespace wavetank::lift
