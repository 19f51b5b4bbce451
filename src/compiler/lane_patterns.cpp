#include "compiler/lane_patterns.h"

#include <algorithm>
#include <bit>

#include "ir/evaluate.h"

namespace wavetank::compiler {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

constexpr uint64_t kLow32 = UINT32_MAX;

struct Pattern {
  enum class State : uint8_t { Unseen, Strided, Irregular };
  State state = State::Unseen;
  uint64_t stride = 0;  // modulo the type's range
  uint64_t zeros = 0;   // bits that are 0 in the first lane, with all those above the type

  bool operator==(const Pattern&) const = default;
};

constexpr Pattern kIrregular{Pattern::State::Irregular};

Pattern strided(uint64_t stride, uint64_t zeros = 0) { return {Pattern::State::Strided, stride, zeros}; }
uint64_t lowBits(int count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

Pattern meet(const Pattern& a, const Pattern& b) {
  if (a.state == Pattern::State::Unseen) return b;
  if (b.state == Pattern::State::Unseen) return a;
  if (a == kIrregular || b == kIrregular || a.stride != b.stride) return kIrregular;
  return strided(a.stride, a.zeros & b.zeros);
}

class Analysis {
 public:
  Analysis(const ir::Function& function, uint32_t lanes, uint32_t rowLanes)
      : f_(function), lanes_(lanes), rowLanes_(rowLanes), patterns_(function.nodes.size()) {}

  std::vector<std::optional<int64_t>> run() {
    // Phis start out as regular as their first operand, and only ever get less so.
    for (bool changed = true; changed;) {
      changed = false;
      for (size_t i = 0; i < patterns_.size(); i++) {
        const Pattern next = meet(patterns_[i], fitted(transfer(f_.nodes[i]), f_.nodes[i].type));
        changed |= next != patterns_[i];
        patterns_[i] = next;
      }
    }
    std::vector<std::optional<int64_t>> strides(patterns_.size());
    for (size_t i = 0; i < patterns_.size(); i++) {
      if (patterns_[i] == kIrregular) continue;
      const uint64_t stride = patterns_[i].stride;
      strides[i] =
          f_.nodes[i].type == ir::Type::B64 ? static_cast<int64_t>(stride) : static_cast<int32_t>(stride);
    }
    return strides;
  }

 private:
  static Pattern fitted(Pattern pattern, ir::Type type) {
    return pattern == kIrregular ? pattern
                                 : strided(pattern.stride & allOnes(type), pattern.zeros | ~allOnes(type));
  }

  const Pattern& of(Value value) const { return patterns_[index(value)]; }
  bool isEven(Value value) const { return of(value) != kIrregular && of(value).stride == 0; }

  std::optional<uint64_t> constantOf(Value value) const {
    return f_[value].op == Op::Const ? std::optional(f_[value].imm) : std::nullopt;
  }

  // The bits in which lanes differ, if each lane is the first with some of those bits set.
  std::optional<uint64_t> laneBits(Value value) const {
    uint64_t bits = 0;
    for (uint64_t lane = 1; lane < lanes_ && of(value).stride != 0; lane++) bits |= of(value).stride * lane;
    bits &= allOnes(f_[value].type);
    return (bits & ~of(value).zeros) == 0 ? std::optional(bits) : std::nullopt;
  }

  Pattern transfer(const Node& node) const {
    if (has(node.op, ir::kUniform)) return strided(0);
    switch (node.op) {
      case Op::Const: return strided(0, ~node.imm);
      case Op::Input: return input(static_cast<ir::Input>(node.imm));
      case Op::LaneId: return strided(1, ~uint64_t{ir::kWaveSize - lanes_});
      case Op::ReadRegister:
      case Op::Clock: return strided(0);
      case Op::Load: return load(node);
      case Op::Part: return isEven(node.args[0]) ? strided(0) : kIrregular;
      case Op::Shuffle: return isEven(node.args[1]) ? strided(0) : kIrregular;
      case Op::Phi: {
        Pattern common;
        for (const Value operand : node.args) common = meet(common, of(operand));
        return common;
      }
      default: break;
    }
    const auto isIrregular = [&](Value operand) { return of(operand) == kIrregular; };
    if (!ir::isLaneWise(node.op) || std::ranges::any_of(node.args, isIrregular)) return kIrregular;
    const Pattern result = laneWise(node);
    const bool even = std::ranges::all_of(node.args, [&](Value operand) { return isEven(operand); });
    return result == kIrregular && even ? strided(0) : result;
  }

  Pattern input(ir::Input which) const {
    constexpr uint64_t kAboveIds = ~uint64_t{1023};
    if (!isLocalId(which)) return strided(0);
    if (rowLanes_ < lanes_) return kIrregular;
    return which == ir::Input::LocalIdX ? strided(1, kAboveIds | (lanes_ - 1)) : strided(0, kAboveIds);
  }

  Pattern load(const Node& node) const {
    const ir::Space space = node.access().space;
    if (!isEven(node.args[0]) || space == ir::Space::Private || space == ir::Space::Flat) return kIrregular;
    // A load for the whole wave is made before the lanes' masks are known.
    return lanes_ < ir::kWaveSize || space == ir::Space::Local || isEven(node.args[1]) ? strided(0)
                                                                                       : kIrregular;
  }

  Pattern laneWise(const Node& node) const {
    const Pattern& a = of(node.args[0]);
    switch (node.op) {
      case Op::Add:
      case Op::Sub: return sum(node);
      case Op::Mul: return product(node);
      case Op::Not: return node.type == ir::Type::Bool ? kIrregular : strided(-a.stride);
      case Op::And:
      case Op::Or:
      case Op::Xor:
        return isEven(node.args[1]) ? logic(node.op, node.args[0], node.args[1])
                                    : logic(node.op, node.args[1], node.args[0]);
      case Op::Shl:
      case Op::LShr:
      case Op::AShr: return shift(node);
      case Op::LtS:
      case Op::LtU: return comparison(node);
      case Op::Select: return isEven(node.args[0]) ? meet(of(node.args[1]), of(node.args[2])) : kIrregular;
      case Op::Lo: return a;
      case Op::Hi:
        return laneBits(node.args[0]).value_or(UINT64_MAX) <= kLow32 ? strided(0, a.zeros >> 32U)
                                                                     : kIrregular;
      case Op::Pack:
      case Op::ZExt:
      case Op::SExt: return widening(node);
      default: return kIrregular;
    }
  }

  Pattern sum(const Node& node) const {
    const Pattern& a = of(node.args[0]);
    const Pattern& b = of(node.args[1]);
    const uint64_t common = a.zeros & b.zeros;
    if (node.op == Op::Sub) return strided(a.stride - b.stride, lowBits(std::countr_one(common)));
    const bool carries = (a.zeros | b.zeros) != UINT64_MAX;
    // Without a carry into it, a run of zeros that the operands share stays zero.
    const uint64_t firstCarry = lowBits(std::countr_one(a.zeros | b.zeros));
    return strided(a.stride + b.stride, carries ? common & firstCarry : common);
  }

  Pattern product(const Node& node) const {
    const Pattern& a = of(node.args[0]);
    const Pattern& b = of(node.args[1]);
    const uint64_t zeros = lowBits(std::countr_one(a.zeros) + std::countr_one(b.zeros));
    if (const auto factor = constantOf(node.args[1])) return strided(a.stride * *factor, zeros);
    return a.stride == 0 && b.stride == 0 ? strided(0, zeros) : kIrregular;
  }

  Pattern logic(Op op, Value value, Value even) const {
    const auto bits = laneBits(value);
    if (!bits || !isEven(even)) return kIrregular;
    const uint64_t zeros =
        op == Op::And ? of(value).zeros | of(even).zeros : of(value).zeros & of(even).zeros;
    if ((*bits & ~of(even).zeros) == 0) return strided(op == Op::And ? 0 : of(value).stride, zeros);
    if ((*bits & ~constantOf(even).value_or(0)) != 0) return kIrregular;
    return strided(op == Op::And ? of(value).stride : op == Op::Or ? 0 : -of(value).stride, zeros);
  }

  Pattern shift(const Node& node) const {
    const Pattern& a = of(node.args[0]);
    const auto count = constantOf(node.args[1]);
    if (!count) {
      const bool keepsZeros = node.op == Op::Shl && a.stride == 0 && isEven(node.args[1]);
      return keepsZeros ? strided(0, lowBits(std::countr_one(a.zeros))) : kIrregular;
    }
    const auto places = static_cast<int>(*count);
    if (node.op == Op::Shl) return strided(a.stride << places, a.zeros << places | lowBits(places));
    const auto bits = laneBits(node.args[0]);
    const uint64_t range = allOnes(node.type);
    if (!bits || *bits > range / 2) return kIrregular;
    const bool fillsWithZeros = node.op == Op::LShr || (a.zeros & (range / 2 + 1)) != 0;
    const uint64_t zeros = (a.zeros & range) >> places | (fillsWithZeros ? ~(range >> places) : 0);
    if (*bits >> places == 0) return strided(0, zeros);
    return (a.stride & lowBits(places)) == 0 ? strided(a.stride >> places, zeros) : kIrregular;
  }

  // An aligned run lies wholly on one side of an aligned limit.
  Pattern comparison(const Node& node) const {
    const bool risesOnLeft = isEven(node.args[1]);
    const Value rising = node.args[risesOnLeft ? 0 : 1];
    const Value limit = node.args[risesOnLeft ? 1 : 0];
    const auto bits = laneBits(rising);
    if (!bits || !isEven(limit) || *bits > allOnes(f_[rising].type) / 2) return kIrregular;
    const uint64_t span = lowBits(std::bit_width(*bits));
    const uint64_t settled =
        of(rising).zeros & (risesOnLeft ? of(limit).zeros : constantOf(limit).value_or(0));
    return (span & ~settled) == 0 ? strided(0) : kIrregular;
  }

  Pattern widening(const Node& node) const {
    const Pattern& low = of(node.args[0]);
    const auto bits = laneBits(node.args[0]);
    if (!bits || *bits > kLow32 / 2) return kIrregular;
    uint64_t highZeros = kLow32;
    if (node.op == Op::SExt && (low.zeros & (kLow32 / 2 + 1)) == 0) highZeros = 0;
    if (node.op == Op::Pack) {
      if (!isEven(node.args[1])) return kIrregular;
      highZeros = of(node.args[1]).zeros;
    }
    return strided(low.stride, (low.zeros & kLow32) | highZeros << 32U);
  }

  const ir::Function& f_;
  uint32_t lanes_;
  uint32_t rowLanes_;
  std::vector<Pattern> patterns_;
};

}  // namespace

std::vector<std::optional<int64_t>> findStrides(const ir::Function& function, uint32_t lanes,
                                                uint32_t rowLanes) {
  return Analysis(function, lanes, rowLanes).run();
}

}  // namespace wavetank::compiler
