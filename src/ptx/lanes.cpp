// The operations that see other lanes, as votes and shuffles of the whole warp.
#include "ptx/launch_block.h"
#include "ptx/values.h"
#include "support/error.h"

namespace wavetank::ptx {
namespace {

using ir::Op;
using ir::Value;

class CrossLane {
 public:
  CrossLane(Values& values, Value value)
      : values_(values), w_(values.writer), value_(value), node_(values.function[value]) {}

  void write() {
    if (node_.op == Op::Permute) return permute();
    for (const uint32_t half : values_.halvesOf(value_)) {
      const Operand result = resultFor(half);
      w_.move(node_.type, values_.home(value_, half), result);
    }
  }

 private:
  Operand arg(size_t position, uint32_t half) { return values_.read(node_.args[position], half); }
  Operand ballot(const Operand& truth) { return w_.b32("vote.sync.ballot.b32", {truth, kWholeWarp}); }
  Operand hasBit(const Operand& word, std::string_view bit) {
    return w_.test("setp.ne.b32", {w_.b32("and.b32", {word, bit}), "0"});
  }

  Operand ballotOfWave(const Operand& low, const Operand& high) {
    const Operand lowBits = ballot(low);
    return w_.pack(lowBits, low == high ? lowBits : ballot(high));
  }

  // The card takes the thread's number modulo 32 by itself.
  Operand fromThread(const Operand& word, const Operand& lane) {
    return w_.b32("shfl.sync.idx.b32", {word, lane, number(kWarpSize - 1), kWholeWarp});
  }

  Operand fromHalf(uint32_t half, const Operand& lane) {
    return fromThread(values_.readInRegister(node_.args[0], half), lane);
  }

  Operand fromLane(const Operand& lane) {
    Operand low = fromHalf(0, lane);
    if (!values_.facts.isPaired(node_.args[0])) return low;
    const Operand high = fromHalf(1, lane);
    return w_.b32("selp.b32", {high, low, hasBit(lane, number(kWarpSize))});
  }

  Operand resultFor(uint32_t half) {
    switch (node_.op) {
      case Op::Ballot: return ballotOfWave(arg(0, 0), arg(0, 1));
      case Op::LaneMask: {
        const Operand word = w_.unpack(values_.readInRegister(node_.args[0], half))[half];
        return hasBit(word, w_.b32("mov.u32", {"%lanemask_eq"}));
      }
      case Op::Any:
      case Op::AnyActive:
        if (values_.knowledge != nullptr) return arg(0, half);
        return w_.test("vote.sync.any.pred", {w_.test("or.pred", {arg(0, 0), arg(0, 1)}), kWholeWarp});
      case Op::ReadLane: {
        const Operand isHigh = hasBit(arg(1, 0), number(kWarpSize));
        return fromThread(w_.b32("selp.b32", {arg(0, 1), arg(0, 0), isHigh}), arg(1, 0));
      }
      case Op::WriteLane: {
        const Operand lane = w_.b32("and.b32", {arg(2, half), number(ir::kWaveSize - 1)});
        const Operand isChosen = w_.test("setp.eq.b32", {lane, values_.laneId(half)});
        return w_.b32("selp.b32", {arg(1, half), arg(0, half), isChosen});
      }
      case Op::Shuffle: {
        const std::optional<uint32_t> source = values_.facts.sourceHalf(value_, half);
        return source ? fromHalf(*source, arg(1, half)) : fromLane(arg(1, half));
      }
      default: internalError("not an operation between lanes");
    }
  }

  // Each lane finds its senders from a ballot on each bit of their destinations, and reads from the highest.
  void permute() {
    std::array<Operand, 2> senders;
    senders.fill(ballotOfWave(arg(2, 0), arg(2, 1)));
    for (uint32_t bit = 1; bit < ir::kWaveSize; bit *= 2) {
      const Operand low = hasBit(arg(1, 0), number(bit));
      const Operand withBit = ballotOfWave(low, hasBit(arg(1, 1), number(bit)));
      const Operand withoutBit = w_.b64("not.b64", {withBit});
      for (const uint32_t half : {0, 1}) {
        const Operand alike =
            w_.b64("selp.b64", {withBit, withoutBit, hasBit(values_.laneId(half), number(bit))});
        senders[half] = w_.b64("and.b64", {senders[half], alike});
      }
    }
    for (const uint32_t half : {0, 1}) {
      const Operand sent = fromLane(w_.b32("bfind.u64", {senders[half]}));
      w_.op("selp.b32",
            {values_.home(value_, half), sent, "0", w_.test("setp.ne.b64", {senders[half], "0"})});
    }
  }

  Values& values_;
  Writer& w_;
  Value value_;
  const ir::Node& node_;
};

}  // namespace

void writeCrossLane(Values& values, Value value) { CrossLane(values, value).write(); }

}  // namespace wavetank::ptx
