// How a function will run on vectors that are narrower than a wave, decided before LLVM sees any of it.
//
// A chunk is as many lanes as one vector holds. A block is cut into segments, wherever one lane may depend
// on another; each segment runs for one chunk after another, so the code is about as long as the IR and
// the wave still appears to move in lockstep. A loop in which no lane can depend on another is a region: it
// runs to its end for one chunk, or a few, at a time, with its values in registers.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/jit/protocol.h"
#include "engine/slots.h"
#include "ir/cfg.h"
#include "ir/ir.h"

namespace wavetank::compiler {

enum class Form : uint8_t {
  Unused,
  Scalar,   // computed once for the wave: lane 0's value, and a stride
  Word,     // a mask computed once for the wave, as 64 bits
  Chunked,  // computed for each chunk: its first lane's value, and a stride
  Vector,   // computed for each chunk
};
constexpr bool isPerChunk(Form form) { return form >= Form::Chunked; }

// What lies beyond the lanes of a regular access is mostly for the waves that come next.
enum class Prefetch : uint8_t {
  None,
  Stream,  // outside loops
  Turn,    // in a loop without barriers, which a wave runs by itself in strides that nothing can foresee
};

// An address as a sum, so that its regular terms can be added as scalars.
struct Address {
  struct Term {
    ir::Value value;
    uint64_t scale;
    bool isSigned;  // how a B32 is extended
  };
  // An offset for all lanes but those of a 64-bit mask, which is nearly always empty.
  struct Detour {
    ir::Value spared;
    ir::Value offset;
  };
  std::vector<Term> terms;
  std::optional<Detour> detour;
  uint64_t offset = 0;
  bool mayBeRegular = false;  // whether vector terms are worth testing for a pattern as the code runs
  Prefetch prefetch = Prefetch::None;
  bool mayBeVariable = false;  // whether to test for one private address in every lane
};

// What each chunk of a shuffle reads: one lane, or two chunks, which may be the same. Each starts at `base`
// plus the chunk's byte of `starts`.
struct Window {
  enum class Kind : uint8_t {
    OneLane,
    SamePicks,  // in every chunk
    OwnPicks,   // as the shuffle's second operand says
  };
  Kind kind = Kind::OneLane;
  uint64_t base = 0;
  std::array<uint64_t, 2> starts{};
  std::vector<int> picks{};  // from the two chunks, end to end
};

// The last two rely on `zeroesDenormals`.
enum class Flush : uint8_t { ByBits, ByProduct, Needless };

struct ValuePlan {
  Form form = Form::Unused;
  int64_t stride = 0;
  std::vector<ir::Value> operands;  // the node's, with an address replaced by its terms
  bool isRemade = false;            // cheaper to fetch again where it is used than to keep
  bool needsWord = false;           // a per-chunk mask that is collected into 64 bits
  bool isPartial = false;           // a Word that holds only the lanes that its region is running
  bool feedsPartial = false;        // a per-chunk mask that such a word is made from
  bool hasSlot = false;
  Flush flush = Flush::ByBits;  // of a FlushDenormal
};

struct Segment {
  std::vector<ir::Value> waveNodes;  // these run first
  std::vector<ir::Value> chunkNodes;
  uint32_t interleave = 1;  // chunks at a time, to hide latency
  bool isUnrolled = false;  // by itself, in a block that is not
  // An Observe among the wave's nodes. All that follows has a second copy, for when its answers are zeros
  // and `hopedFull`, if there is one, has every lane.
  ir::Value hopedZeros = ir::kNoValue;
  ir::Value hopedFull = ir::kNoValue;
};

struct Region {
  ir::Loop loop;
  ir::BlockId entry = ir::kNoBlock;  // the blocks before and after it
  ir::BlockId exit = ir::kNoBlock;
  uint32_t interleave = 1;       // chunks at a time, to hide latency
  std::vector<ir::Value> nodes;  // those that run
  std::vector<ir::Value> inputs;
  std::vector<ir::Value> outputs;
};

struct BlockPlan {
  std::vector<Segment> segments;  // none in a region
  bool isUnrolled = false;        // then per-chunk values stay in registers between its segments
  std::optional<size_t> region;
  // A mask from an earlier block that is worth a second copy of this one, for when it has every lane.
  ir::Value hopedFull = ir::kNoValue;
  bool isMaskedCopyUnrolled = false;  // the copy for when it has not
};

struct Plan {
  const ir::Function& function;
  bool hasMaskRegisters;  // AVX-512
  uint32_t lanes;         // in a chunk
  std::vector<ValuePlan> values;
  std::unordered_map<ir::Value, Address> addresses;  // by access
  std::vector<BlockPlan> blocks;
  std::vector<Region> regions;
  engine::Slots slots;
  std::unordered_map<ir::Value, Window> windows{};  // by shuffle
  bool zeroesDenormals = false;                     // whether the processor is to read them as zeros

  uint32_t chunks() const { return ir::kWaveSize / lanes; }
  ValuePlan& operator[](ir::Value value) { return values[index(value)]; }
  const ValuePlan& operator[](ir::Value value) const { return values[index(value)]; }

  // Whether the value is kept between blocks as one 64-bit number.
  bool isKeptWhole(ir::Value value) const {
    return !isPerChunk((*this)[value].form) || function[value].type == ir::Type::Bool;
  }
  bool isLogicOnMasks(ir::Value value) const;
  // Whether `user` reads other lanes of this operand than its own.
  bool readsAcrossLanes(ir::Value user, size_t position) const;
  std::vector<ir::Value> partsOf(ir::Value load) const;
};

bool isMostlyZero(const ir::Node& node);  // an answer for which `Answers::areZeros` speaks

// The function must have been optimised, and must outlive the plan.
Plan makePlan(const ir::Function& function, const engine::jit::Request& request);

// The steps of makePlan, in order, each in a file of its own.
void chooseForms(Plan& plan, const engine::jit::Request& request);
void findWindows(Plan& plan);  // a part of that
void chooseDenormalMode(Plan& plan);
void findRegions(Plan& plan);
void findPartialWords(Plan& plan);
void cutSegments(Plan& plan);
void chooseCopies(Plan& plan);
void layOutFrame(Plan& plan);

}  // namespace wavetank::compiler
