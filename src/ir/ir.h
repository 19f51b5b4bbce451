// The IR: one SSA function for a whole wave. Branches are uniform; lanes are switched off by masks.
//
// While a function is built and optimised, pure operations float: they belong to no block, and equal
// ones are shared. `optimize` ends by placing them, and only then may an engine read it.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wavetank::ir {

constexpr uint32_t kWaveSize = 64;

// A varying Bool is a lane mask.
enum class Type : uint8_t { Void, Bool, B32, B64 };

enum class Op : uint8_t {
#define OP(name, operands, result, traits) name,
#include "ir/ops.def"
#undef OP
};

enum Trait : uint8_t {
  kPure = 1,
  kCommutes = 2,  // in its first two operands
  kVarying = 4,   // whatever its operands are; other results vary if an operand does
  kUniform = 8,
  kReads = 16,   // keeps its order with effects, and may be dropped if unused
  kEffect = 32,  // keeps its order
  kEnds = 64,
};

enum class Input : uint8_t {
  GroupIdX,  // B32, uniform
  GroupIdY,
  GroupIdZ,
  WaveInGroup,
  WavesInGroup,
  LocalIdX,  // B32, varying
  LocalIdY,
  LocalIdZ,
  LiveLanes,  // B64, uniform: a bit for each lane that is a work-item
  Arguments,
  DispatchPacket,
  Queue,
  DispatchId,
  ImageBase,  // where the code object is loaded, so that no function holds an absolute address
};

// Global and Flat addresses are B64; Local (LDS) and Private ones are B32 byte offsets, the latter in
// the lane's own memory. A Flat address is Local or Private if its high half is that aperture.
enum class Space : uint8_t { Global, Local, Private, Flat };
constexpr uint32_t kLocalAperture = 0x0001'0000;
constexpr uint32_t kPrivateAperture = 0x0002'0000;

// The new value, from the old one and the data operands a and b.
enum class AtomicOp : uint8_t {
  None,
  Swap,
  CompareSwap,  // old == b ? a : old
  Add,
  Sub,
  ReverseSub,  // a - old
  MinS,
  MaxS,
  MinU,
  MaxU,
  And,
  Or,
  Xor,
  MaskOr,     // (old & ~a) | b
  Increment,  // old >= a ? 0 : old + 1
  Decrement,  // old == 0 || old > a ? a : old - 1
  FAdd,
  FMin,
  FMax,
  FCompareSwap,
  PackedHalfAdd,
  PackedBfloatAdd,
};

enum AccessFlag : uint8_t {
  kCoherent = 1,     // bypasses the GPU's first cache, as atomic and volatile loads do
  kNonTemporal = 2,  // marked as streaming
  kScalar = 4,       // by the scalar unit, which need not see this wave's vector stores
  kUnscoped = 128,   // no atomic in the source, since this GPU would show it
};

struct Access {
  Space space = Space::Global;
  uint8_t bytes = 4;  // 1, 2 or a multiple of 4 up to 64; 4 or 8 for an atomic
  AtomicOp atomic = AtomicOp::None;
  uint8_t flags = 0;
  int32_t offset = 0;  // added to the address
};

// How surely a wave is waiting. The optimiser adds the last two to loops.
enum class Pause : uint8_t {
  Sleep,  // it says so
  Poll,   // it loops on an atomic, a coherent load or the clock
  Turn,   // it loops on plain loads, as a search does too
};

// The last two order nothing that a CPU does not order anyway, so `optimize` drops them unless told not to.
enum class FenceKind : uint8_t {
  Invalidate,    // later loads see what others have published
  WriteBack,     // earlier stores reach the host
  Drain,         // waits for the wave's global accesses, though no load's result was still to come
  DrainForLoad,  // the same, where a load needed it
};

enum class JumpKind : uint8_t { Call, Other };

struct Trap {
  enum class Kind : uint8_t { Abort, Unsupported };
  Kind kind = Kind::Abort;
  std::string message;  // what the wave ran into: "s_trap 2", "image_sample"
};

// Indices into Function::nodes and Function::blocks.
enum class Value : uint32_t {};
enum class BlockId : uint32_t {};
constexpr Value kNoValue{UINT32_MAX};
constexpr BlockId kNoBlock{UINT32_MAX};
constexpr BlockId kEntryBlock{0};
constexpr uint32_t index(Value value) { return static_cast<uint32_t>(value); }
constexpr uint32_t index(BlockId block) { return static_cast<uint32_t>(block); }

struct Node {
  Op op = Op::Undef;
  Type type = Type::Void;
  bool varying = false;  // whether lanes may differ; set by `optimize`
  BlockId block = kNoBlock;
  uint32_t pc = 0;  // the instruction that it came from, as an offset into the image
  uint64_t imm = 0;
  std::vector<Value> args;

  Access access() const { return std::bit_cast<Access>(imm); }
};

struct Block {
  std::vector<Value> phis;
  std::vector<Value> body;  // ends with the terminator
  std::vector<BlockId> predecessors;
  std::vector<BlockId> successors;

  size_t positionOf(BlockId predecessor) const;
};

struct Function {
  std::vector<Node> nodes;
  std::vector<Block> blocks;
  std::vector<Trap> traps;

  Node& operator[](Value value) { return nodes[index(value)]; }
  const Node& operator[](Value value) const { return nodes[index(value)]; }
  Block& operator[](BlockId block) { return blocks[index(block)]; }
  const Block& operator[](BlockId block) const { return blocks[index(block)]; }
};

inline constexpr uint8_t kTraits[] = {
#define OP(name, operands, result, traits) traits,
#include "ir/ops.def"
#undef OP
};
constexpr size_t kOpCount = std::size(kTraits);

std::string_view name(Op op);
constexpr bool has(Op op, Trait trait) { return (kTraits[static_cast<size_t>(op)] & trait) != 0; }
constexpr bool isAccess(Op op) { return op == Op::Load || op == Op::Store || op == Op::Atomic; }
// These read the result of their operand, and directly follow it.
constexpr bool isProjection(Op op) { return op == Op::Part || op == Op::Answer || op == Op::LaneAnswer; }
constexpr bool isLocalId(Input input) { return input >= Input::LocalIdX && input <= Input::LocalIdZ; }

constexpr uint32_t bitWidth(Type type) { return type == Type::B64 ? 64 : type == Type::B32 ? 32 : 1; }
constexpr uint64_t allOnes(Type type) { return UINT64_MAX >> (64 - bitWidth(type)); }

}  // namespace wavetank::ir
