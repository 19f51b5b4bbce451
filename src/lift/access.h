// What all memory instructions share: moving registers to and from an address, and buffer descriptors.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "lift/wave.h"

namespace wavetank::lift {

// Where the lanes of a mask access memory.
struct Place {
  ir::Space space = ir::Space::Global;
  Expr address;
  int32_t offset = 0;
  Expr mask;
  uint8_t flags = 0;

  ir::Access access(uint32_t bytes, ir::AtomicOp atomic = ir::AtomicOp::None) const {
    return {space, static_cast<uint8_t>(bytes), atomic, flags, offset};
  }
};

// How much is moved, and where a byte or a half sits in its register.
struct Shape {
  enum class Part : uint8_t { Whole, LowHalf, HighHalf };

  uint32_t bytes = 4;
  bool isSigned = false;
  Part part = Part::Whole;

  uint32_t words() const { return (bytes + 3) / 4; }
};

// In LDS, from the address in M0.
Place wordForEachLane(Wave& wave, const isa::Instruction& in);

using Words = std::vector<Expr>;

Words readWords(Wave& wave, const isa::Operand& operand, Shape shape);
void writeWords(Wave& wave, const isa::Operand& operand, Shape shape, const Words& words);

Words load(Wave& wave, const Place& place, uint32_t bytes);
void store(Wave& wave, const Place& place, uint32_t bytes, std::span<const Expr> words);
// Gives the old value. The data's type is the access's width.
Expr atomic(Wave& wave, const Place& place, ir::AtomicOp op, std::span<const Expr> data);

// The atomics of the scalar, flat and buffer encodings, without their prefixes.
struct NamedAtomic {
  std::string_view names;
  ir::AtomicOp op;
};
std::span<const NamedAtomic> namedAtomics();
// Of those instructions: the operand, and for a compare-and-swap then the value expected.
Words atomicData(Wave& wave, const isa::Instruction& in, ir::AtomicOp op);

// `names` with `prefix` before each.
std::string prefixed(std::string_view prefix, std::string_view names);

struct BufferDescriptor {
  BufferDescriptor(Wave& wave, const isa::Operand& operand);

  Expr base() const { return pack(words[0], words[1] & 0xffff); }
  Expr stride() const { return bitField(words[1], 16, 14); }
  Expr isSwizzled() const { return testBit(words[1], 31); }
  Expr records() const { return words[2]; }
  Expr indexStrideLog2() const { return bitField(words[3], 21, 2) + 3; }
  Expr addsLane() const { return testBit(words[3], 23); }
  Expr isScratch() const { return equal(words[1], kScratchDescriptor[1]) & addsLane(); }

  std::array<Expr, 4> words;
};

// Where a MUBUF instruction finds these bytes of its element, in the lanes for which that is in the buffer.
Place placeInBuffer(Wave& wave, const isa::Instruction& in, uint32_t firstByte, uint32_t bytes);

// Whether `bytes` from `offset` end within `size`.
Expr fits(Expr offset, uint32_t bytes, Expr size);

}  // namespace wavetank::lift
