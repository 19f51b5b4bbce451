// The matrix cores, as shuffles and multiply-adds over the whole wave. They ignore exec. Where each element
// lies is as AMD's Matrix Instruction Calculator has it.

#include <algorithm>
#include <bit>
#include <vector>

#include "lift/float_math.h"
#include "lift/semantics.h"
#include "lift/wave.h"

namespace wavetank::lift {
namespace {

using enum isa::Element;
using isa::Instruction;
using Elements = std::vector<Expr>;

// With doubles, blgp negates the sources instead.
bool negatesByPattern(const Instruction& in) { return in.opcode->matrix.a == F64; }

class Product {
 public:
  Product(Wave& wave, const Instruction& in)
      : wave_(wave),
        in_(in),
        shape_(in.opcode->matrix),
        flushes_(in.gpu->has(isa::kGfx90a) && bitsOf(shape_.a) == 16),
        a_(factors(0, shape_.a)),
        b_(factors(1, shape_.b)) {}

  // All sources are read before the destination is written.
  void run() {
    Elements sums;
    for (uint32_t i = 0; i < shape_.sumsInLane(); ++i) sums.push_back(sum(i));
    for (uint32_t code = in_.dst.code; const Expr value : sums) {
      wave_.set(code++, low(value));
      if (value.isWide()) wave_.set(code++, high(value));
    }
  }

 private:
  struct Position {
    Expr block;
    Expr row;
    Expr column;
  };

  Expr element(const isa::Operand& operand, uint32_t index, uint32_t bits) {
    if (!operand.isVector()) return wave_.read(operand);
    const uint32_t code = operand.code + index * bits / 32;
    if (bits == 64) return pack(wave_.get(code), wave_.get(code + 1));
    return bits == 32 ? wave_.get(code) : bitField(wave_.get(code), index * bits % 32, bits);
  }

  Expr negatedIfAsked(Expr value, uint32_t source) const {
    return negatesByPattern(in_) && ((in_.matrix.blgp >> source) & 1) != 0 ? fneg(value) : value;
  }

  Expr flushedIfAsked(Expr value) const { return flushes_ ? flushDenormal(value) : value; }

  Expr widen(Expr bits, isa::Element type) const {
    switch (type) {
      case I8: return signedField(bits, 0, 8);
      case Fp8: return byteToFloat(bits, kFp8);
      case Bf8: return byteToFloat(bits, kBf8);
      case F16: return apply(Op::HalfToFloat, flushes_ ? flushHalf(bits) : bits);
      case Bf16: return flushedIfAsked(bits << 16);
      case Xf32: return bits & 0xffff'e000;
      default: return bits;
    }
  }

  // A lane's own elements of A or B, in the type of the sums.
  Elements factors(uint32_t source, isa::Element type) {
    const isa::Operand& operand = in_.src[source];
    Elements elements(32 * registerCount(operand.type) / bitsOf(type));
    for (uint32_t i = 0; i < elements.size(); ++i)
      elements[i] = negatedIfAsked(widen(element(operand, i, bitsOf(type)), type), source);
    return elements;
  }

  // Lanes run along a row of D. Four registers in turn hold rows that follow each other, but for doubles.
  // Small blocks lie side by side in the same registers.
  Position positionOf(uint32_t sum) {
    const uint32_t size = shape_.size;
    const uint32_t height = shape_.a == F64 ? 1 : 4;
    const uint32_t sideBySide = std::max(1U, ir::kWaveSize * height / (size * size));
    const uint32_t sumsInBlock = std::max(height, size * size / ir::kWaveSize);
    const uint32_t inBlock = sum % sumsInBlock;
    const uint32_t firstRow = inBlock / height * height * (ir::kWaveSize / size) + inBlock % height;
    const Expr lane = wave_.laneId();
    const Expr group = lane >> std::countr_zero(size);
    return {sideBySide > 1 ? group & (sideBySide - 1) : wave_.b32(sum / sumsInBlock),
            (group >> std::countr_zero(sideBySide)) * height + firstRow, lane & (size - 1)};
  }

  Expr broadcastBlock(Expr block) const {
    if (shape_.isSparse) return block;
    return (block & (UINT32_MAX << in_.matrix.cbsz)) | in_.matrix.abid;
  }

  Expr patternedLane(Expr lane) const {
    switch (const uint32_t pattern = negatesByPattern(in_) ? 0 : in_.matrix.blgp) {
      case 0: return lane;
      case 1: return lane & 31;
      case 2: return lane | 32;
      case 3: return (lane + 16) & 63;
      default: return (lane & 15) + 16 * (pattern - 4);
    }
  }

  static Expr fromLane(Expr value, Expr lane) {
    const Expr lowWord = apply(Op::Shuffle, low(value), lane);
    return value.isWide() ? pack(lowWord, apply(Op::Shuffle, high(value), lane)) : lowWord;
  }

  // The element of B that meets the nth of those that a lane holds of A. A sparse A has two bits for each,
  // which choose among four; their register holds several sets of them.
  Expr partnerOf(uint32_t n, Expr laneOfA, Expr laneOfB) {
    if (!shape_.isSparse) return fromLane(b_[n], laneOfB);
    const auto setBits = static_cast<uint32_t>(2 * a_.size());
    const uint32_t first = (in_.matrix.cbsz == 0 ? in_.matrix.abid * setBits % 32 : 0) + 2 * n;
    const Expr choices = fromLane(wave_.get(in_.src[2].code), laneOfA);
    const auto pick = [&](uint32_t pair) {
      const uint32_t even = n / 2 * 4 + 2 * pair;
      return select(testBit(choices, first), fromLane(b_[even + 1], laneOfB), fromLane(b_[even], laneOfB));
    };
    return select(testBit(choices, first + 1), pick(1), pick(0));
  }

  // A lane holds a stretch of one row of A, or of one column of B. The next stretch is after all the blocks.
  Expr sum(uint32_t index) {
    const auto [block, row, column] = positionOf(index);
    const Expr addend = element(shape_.isSparse ? in_.dst : in_.src[2], index, shape_.a == F64 ? 64 : 32);
    Expr total = flushedIfAsked(negatedIfAsked(addend, 2));
    for (uint32_t first = 0; first < ir::kWaveSize; first += shape_.size * shape_.blocks) {
      const Expr laneOfA = broadcastBlock(block) * shape_.size + row + first;
      const Expr laneOfB = patternedLane(block * shape_.size + column + first);
      for (uint32_t n = 0; n < a_.size(); ++n) {
        const Expr a = fromLane(a_[n], laneOfA);
        const Expr b = partnerOf(n, laneOfA, laneOfB);
        total = shape_.a == I8 ? a * b + total : fma(a, b, total);
      }
    }
    return flushedIfAsked(total);
  }

  Wave& wave_;
  const Instruction& in_;
  const isa::MatrixShape& shape_;
  bool flushes_;
  Elements a_;
  Elements b_;
};

bool hasDefinedModifiers(const Instruction& in) {
  const isa::MatrixShape& shape = in.opcode->matrix;
  const auto [cbsz, abid, blgp] = in.matrix;
  if (!in.src[0].isVector() || !in.src[1].isVector()) return false;
  if (shape.isSparse) return in.src[2].isVector();
  if (shape.a == F64) return cbsz == 0 && abid == 0 && (blgp == 0 || in.gpu->has(isa::kCdna3));
  return (1U << cbsz) <= shape.blocks && abid < (1U << cbsz);
}

}  // namespace

void addMatrix(SemanticsTable& table) {
  const auto multiply = [](Wave& wave, const Instruction& in) { Product(wave, in).run(); };
  for (const isa::Opcode& opcode : isa::allOpcodes()) {
    if (opcode.has(isa::kMatrixProduct))
      table.add(opcode.commonName, {multiply, hasDefinedModifiers, Role::IgnoresIndexing});
  }
}

}  // namespace wavetank::lift
