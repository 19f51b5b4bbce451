#include "ptx/facts.h"

#include <algorithm>
#include <unordered_set>

#include "ir/evaluate.h"
#include "ptx/launch_block.h"

namespace wavetank::ptx {
namespace {

using ir::Input;
using ir::Node;
using ir::Op;
using ir::Value;

constexpr uint64_t kImageAlignment = 256;

// Only a pointer is likely to be aligned, and a pointer is never scaled or widened.
bool carriesPointer(Op op) {
  return op == Op::Add || op == Op::Sub || op == Op::AddWithCarry || op == Op::Select || op == Op::Phi ||
         op == Op::Lo || op == Op::Pack;
}

Bits fromOperands(const Node& node, const std::vector<Bits>& known) {
  std::array<Bits, 3> operands;
  for (size_t i = 0; i < node.args.size(); i++) operands.at(i) = known[index(node.args[i])];
  return bitsOf(node.op, node.type, operands);
}

// The constant distance from an input to `value`, if there is one.
std::optional<int64_t> offsetFrom(Input input, const ir::Function& function, Value value) {
  const Node& node = function[value];
  if (node.op == Op::Input && static_cast<Input>(node.imm) == input) return 0;
  if (node.op != Op::Add) return std::nullopt;
  for (const size_t side : {0, 1}) {
    const Node& step = function[node.args[side]];
    if (step.op != Op::Const) continue;
    if (const auto rest = offsetFrom(input, function, node.args[1 - side]))
      return static_cast<int64_t>(*rest + step.imm);
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> parameterOffset(const ir::Function& function, const Node& load) {
  if (load.op != Op::Load) return std::nullopt;
  std::optional<int64_t> offset = offsetFrom(Input::Arguments, function, load.args[0]);
  if (offset) {
    *offset += sizeof(LaunchBlock);
  } else {
    offset = offsetFrom(Input::DispatchPacket, function, load.args[0]);
  }
  if (!offset || *offset < 0 || *offset > kMaxParameterBytes) return std::nullopt;
  *offset += load.access().offset;
  return *offset >= 0 && *offset % std::min<int>(load.access().bytes, 4) == 0 ? offset : std::nullopt;
}

std::vector<bool> findParameterAddresses(const ir::Function& function) {
  std::vector<bool> found(function.nodes.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 0; i < found.size(); i++) {
      const Node& node = function.nodes[i];
      if (found[i] || node.type == ir::Type::Bool || has(node.op, ir::kEffect) || node.op == Op::Load)
        continue;
      const auto input = static_cast<Input>(node.imm);
      found[i] = node.op == Op::Input
                     ? input == Input::Arguments || input == Input::DispatchPacket
                     : std::ranges::any_of(node.args, [&](Value arg) { return found[index(arg)]; });
      changed |= found[i];
    }
  }
  return found;
}

std::vector<bool> findUsed(const ir::Function& function) {
  std::vector<bool> used(function.nodes.size());
  for (const Node& node : function.nodes) {
    for (const Value operand : node.args) used[index(operand)] = true;
  }
  return used;
}

Facts::Facts(const ir::Function& function, const Options& options, const std::vector<Region>& regions)
    : f_(function),
      shape_(options.shape),
      isUsed_(findUsed(function)),
      fromParameter_(findParameterAddresses(function)) {
  const auto forLanes = [this](const Bits& lane) {
    return solve([&](Value value, const std::vector<Bits>& known) { return plainBits(value, known, lane); });
  };
  plain_ = forLanes(Bits::upTo(ir::kWaveSize - 1));
  if (std::ranges::any_of(f_.nodes, [](const Node& node) { return node.op == Op::Shuffle; }))
    byHalf_ = {forLanes(Bits::upTo(kWarpSize - 1)), forLanes({~uint64_t{63}, kWarpSize, 63})};
  trusting_ = solve([&](Value value, const std::vector<Bits>& known) {
    if (options.trustsAlignment && argumentOffset(value))
      return Bits::multipleOf(kWidestAccess).as(f_[value].type);
    return carriesPointer(f_[value].op) ? fromOperands(f_[value], known) : bits(value);
  });
  findDifferences(regions);
}

// A loop's phi starts as its value on entry. If that does not last, only its low bits are kept, so that a
// counter settles in a few rounds.
std::vector<Bits> Facts::solve(const std::function<Bits(Value, const std::vector<Bits>&)>& transfer) const {
  std::vector<Bits> known(f_.nodes.size());
  for (bool isFirst = true, changed = true; changed; isFirst = false) {
    changed = isFirst;
    for (uint32_t i = 0; i < f_.nodes.size(); i++) {
      const Node& node = f_.nodes[i];
      if (node.op != Op::Phi) {
        known[i] = transfer(Value{i}, known);
        continue;
      }
      std::optional<Bits> joined;
      bool isInCycle = false;
      for (size_t position = 0; position < node.args.size(); position++) {
        const bool comesBack = f_[node.block].predecessors[position] >= node.block;
        isInCycle |= comesBack;
        const Bits& incoming = known[index(node.args[position])];
        if (!isFirst || !comesBack) joined = joined.value_or(incoming).either(incoming);
      }
      if (isFirst || !isInCycle) {
        known[i] = *joined;
      } else if (known[i].either(*joined) != known[i]) {
        known[i] = known[i].either(*joined).lowest().as(node.type);
        changed = true;
      }
    }
  }
  return known;
}

Bits Facts::plainBits(Value value, const std::vector<Bits>& known, const Bits& lane) const {
  const Node& node = f_[value];
  if (ir::isLaneWise(node.op)) return fromOperands(node, known);
  if (node.op == Op::Const) return Bits::exactly(node.imm);
  if (node.op == Op::LaneId) return lane;
  if (node.op == Op::Input) return inputBits(static_cast<Input>(node.imm)).as(node.type);
  if (node.op == Op::Part && f_[node.args[0]].access().bytes < 4)
    return Bits::upTo((1U << 8 * f_[node.args[0]].access().bytes) - 1);
  return Bits{}.as(node.type);
}

Bits Facts::inputBits(Input input) const {
  if (isLocalId(input))
    return Bits::upTo(shape_.maxSize[static_cast<size_t>(input) - static_cast<size_t>(Input::LocalIdX)] - 1);
  switch (input) {
    case Input::WaveInGroup: return Bits::upTo(shape_.maxGroupSize / ir::kWaveSize - 1);
    case Input::Arguments:
    case Input::DispatchPacket: return Bits::multipleOf(kWidestAccess);
    case Input::ImageBase: return Bits::multipleOf(kImageAlignment);
    default: return {};
  }
}

std::optional<uint32_t> Facts::argumentOffset(Value value) const {
  const Node& node = f_[value];
  if (node.op != Op::Part || f_[node.args[0]].access().bytes < 4) return std::nullopt;
  const std::optional<int64_t> offset = parameterOffset(f_, f_[node.args[0]]);
  if (!offset || *offset < static_cast<int64_t>(sizeof(LaunchBlock))) return std::nullopt;
  return *offset - sizeof(LaunchBlock) + node.imm;
}

std::optional<uint32_t> Facts::sourceHalf(Value shuffle, uint32_t half) const {
  const Bits& source = byHalf_[half][index(f_[shuffle].args[1])];
  if ((source.known() & kWarpSize) == 0) return std::nullopt;
  return (source.ones & kWarpSize) != 0 ? 1 : 0;
}

Alignment Facts::alignment(const Node& access) const {
  const Bits& address = trusting_[index(access.args[0])];
  const uint32_t modulus = 1U << std::min(std::countr_one(address.known()), std::countr_zero(kWidestAccess));
  return {modulus, static_cast<uint32_t>(address.ones + access.access().offset) & (modulus - 1)};
}

void Facts::rely(Value address, uint32_t modulus, std::map<uint32_t, uint32_t>& alignedWords) const {
  std::vector<Value> work{address};
  std::unordered_set<Value> seen;
  while (!work.empty()) {
    const Value value = work.back();
    work.pop_back();
    if ((~bits(value).known() & (modulus - 1)) == 0 || !seen.insert(value).second) continue;
    const Node& node = f_[value];
    if (const std::optional<uint32_t> offset = argumentOffset(value)) {
      alignedWords[*offset] = std::max(alignedWords[*offset], modulus);
    } else if (node.op == Op::Pack) {
      work.push_back(node.args[0]);
    } else if (carriesPointer(node.op)) {
      work.insert(work.end(), node.args.begin(), node.args.end());
    }
  }
}

void Facts::findDifferences(const std::vector<Region>& regions) {
  differences_.resize(f_.nodes.size());
  // There each lane takes its own way, and leaves at its own time.
  std::vector<bool> isInRegion(f_.blocks.size());
  for (const Region& region : regions) {
    for (const ir::BlockId block : region.loop.blocks) isInRegion[index(block)] = true;
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = 0; i < f_.nodes.size(); i++) {
      const Node& node = f_.nodes[i];
      if (!node.varying && node.op != Op::Store) continue;
      const uint64_t found = isInRegion[index(node.block)] ? UINT64_MAX : differencesOf(Value{i});
      changed |= (found & ~differences_[i]) != 0;
      differences_[i] |= found;
    }
  }
}

uint64_t Facts::differencesOf(Value value) const {
  const Node& node = f_[value];
  if (node.op == Op::LaneId) return kWarpSize;
  if (node.op == Op::Input || has(node.op, ir::kVarying)) return UINT64_MAX;
  if (isAccess(node.op) &&
      (node.access().space == ir::Space::Private || node.access().space == ir::Space::Flat))
    return UINT64_MAX;
  uint64_t any = 0;
  for (const Value operand : node.args) any |= differences_[index(operand)];
  if (any == 0) return 0;
  if (!ir::isLaneWise(node.op)) return UINT64_MAX;
  const uint64_t unknown = ~bits(value).known();
  if (node.op == Op::And || node.op == Op::Or || node.op == Op::Xor) return any & unknown;
  if (node.op == Op::Add || node.op == Op::Sub || node.op == Op::Mul) return (any | -any) & unknown;
  if ((node.op != Op::Shl && node.op != Op::LShr) || f_[node.args[1]].op != Op::Const) return unknown;
  const uint64_t count = f_[node.args[1]].imm % ir::bitWidth(node.type);
  return (node.op == Op::Shl ? any << count : any >> count) & unknown;
}

}  // namespace wavetank::ptx
