#include "ptx/closure.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "ir/evaluate.h"
#include "ir/optimize.h"
#include "ptx/facts.h"
#include "support/error.h"

namespace wavetank::ptx {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

constexpr size_t kMostFunctions = 20'000;

void addTraits(const ir::Function& function, Traits& traits) {
  const std::vector<bool> used = findUsed(function);
  const std::vector<bool> inParameter = findParameterAddresses(function);
  for (size_t i = 0; i < function.nodes.size(); i++) {
    const Node& node = function.nodes[i];
    const auto isFence = [&](ir::FenceKind kind) {
      return node.op == Op::Fence && static_cast<ir::FenceKind>(node.imm) == kind;
    };
    const bool isShared = isAccess(node.op) && (node.access().space == ir::Space::Global ||
                                                node.access().space == ir::Space::Flat);
    const bool polls =
        isShared && (node.op == Op::Atomic ? used[i] : (node.access().flags & ir::kCoherent) != 0);
    traits.hasCalls |= node.op == Op::Jump;
    traits.acquires |= polls || isFence(ir::FenceKind::Invalidate);
    traits.reachesHost |= node.op == Op::Interrupt || isFence(ir::FenceKind::WriteBack);
    if (!has(node.op, ir::kEffect)) continue;
    const std::span data = std::span(node.args).subspan(isAccess(node.op) ? 2 : 0);
    traits.parameterEscapes |=
        std::ranges::any_of(data, [&](Value value) { return inParameter[index(value)]; });
  }
}

// Compilers add to an address in halves, in whatever way, so these are found by trying two places for the
// image.
class ImageAddresses {
 public:
  explicit ImageAddresses(const ir::Function& function) : f_(function), values_(function.nodes.size()) {
    for (size_t i = 0; i < values_.size(); i++) values_[i] = evaluate(function.nodes[i]);
  }

  bool followsFromBase(Value value) const { return values_[index(value)].has_value(); }

  // Of a whole address, or of its low word.
  std::optional<uint64_t> offsetOf(Value value) const {
    if (!followsFromBase(value) || f_[value].type == ir::Type::Bool) return std::nullopt;
    const auto distance = [&](size_t i) {
      return ((*values_[index(value)])[i] - kBases[i]) & allOnes(f_[value].type);
    };
    return distance(0) == distance(1) ? std::optional(distance(0)) : std::nullopt;
  }

 private:
  using Pair = std::array<uint64_t, 2>;
  static constexpr Pair kBases{0x1234'0000'5600, 0x7e21'ffff'ff00};

  std::optional<Pair> evaluate(const Node& node) const {
    if (node.op == Op::Const) return Pair{node.imm, node.imm};
    if (node.op == Op::Input && static_cast<ir::Input>(node.imm) == ir::Input::ImageBase) return kBases;
    if (!ir::isLaneWise(node.op) || ir::isFloating(node.op)) return std::nullopt;
    std::array<Pair, 3> in{};
    for (size_t i = 0; i < node.args.size(); i++) {
      const Node& operand = f_[node.args[i]];
      if (operand.op != Op::Const && !followsFromBase(node.args[i])) return std::nullopt;
      in.at(i) = operand.op == Op::Const ? Pair{operand.imm, operand.imm} : *values_[index(node.args[i])];
    }
    const ir::Evaluator run =
        ir::evaluatorFor(node.op, f_[node.args[ir::sizingOperand(node.op)]].type == ir::Type::B64);
    const uint64_t all = allOnes(node.type);
    return Pair{run(in[0][0], in[1][0], in[2][0]) & all, run(in[0][1], in[1][1], in[2][1]) & all};
  }

  const ir::Function& f_;
  std::vector<std::optional<Pair>> values_;
};

class ClosureFinder {
 public:
  ClosureFinder(const ir::Program& program, const Options& options) : program_(program), options_(options) {}

  Closure run() {
    closure_.members.push_back({{}, program_.entry(), {}});
    for (size_t done = 0; done < closure_.members.size();) {
      for (; done < closure_.members.size(); done++) study(closure_.members[done], done == 0);
      for (const uint64_t variant : closure_.computedVariants) {
        for (const uint64_t address : closure_.computedTargets) add({address, variant});
      }
    }
    return std::move(closure_);
  }

 private:
  void add(ir::FunctionKey key) {
    if (!known_.insert(key).second) return;
    if (known_.size() > kMostFunctions)
      throw Error(
          fmt::format("it makes more than {} calls, which is too many for an NVIDIA card", kMostFunctions));
    closure_.members.push_back({key, program_.function(key), {}});
  }

  void study(Member& member, bool isEntry) {
    ir::Function& function = member.function;
    ir::optimize(function, {.fullWaves = options_.shape.fullWaves, .flatGroups = options_.shape.flatGroups},
                 {}, {.drains = true, .loadMasks = options_.checked});
    addTraits(function, closure_.traits);
    const ImageAddresses addresses(function);
    noteCodePointers(function, addresses);
    for (uint32_t i = 0; i < function.blocks.size(); i++) {
      const Node& jump = function[function.blocks[i].body.back()];
      if (jump.op != Op::Jump) continue;
      Exit& exit = member.exits[ir::BlockId{i}] = variantAfter(member, function.blocks[i], isEntry);
      const std::optional<uint64_t> target = addresses.offsetOf(jump.args[0]);
      if (target) {
        exit.address = target;
        add({*target, exit.variant});
        continue;
      }
      closure_.computedVariants.insert(exit.variant);
      if (static_cast<ir::JumpKind>(jump.imm) == ir::JumpKind::Call && !std::exchange(callsPointers_, true)) {
        for (const uint64_t address : program_.pointedToFunctions()) closure_.computedTargets.insert(address);
      }
    }
  }

  // Return addresses, mostly.
  void noteCodePointers(const ir::Function& function, const ImageAddresses& addresses) {
    for (uint32_t i = 0; i < function.nodes.size(); i++) {
      const Node& user = function.nodes[i];
      if (user.op == Op::Jump || addresses.followsFromBase(Value{i})) continue;
      for (const Value value : user.args) {
        const std::optional<uint64_t> address = addresses.offsetOf(value);
        if (address && program_.isCode(*address)) closure_.computedTargets.insert(*address);
      }
    }
  }

  // A register that was set to something unknown has most likely only been saved and restored.
  Exit variantAfter(const Member& member, const ir::Block& block, bool isEntry) {
    if (!registers_) registers_ = std::make_unique<ir::Registers>();
    std::ranges::fill(registers_->uniform, 0);
    if (!isEntry) {
      for (const auto [number, value] : program_.assumedBy(member.key.variant))
        registers_->uniform[number] = value;
    }
    std::set<uint64_t> unknown;
    for (const Value value : block.body) {
      const Node& write = member.function[value];
      if (write.op != Op::WriteRegister) continue;
      if (const Node& data = member.function[write.args[0]]; data.op == Op::Const) {
        registers_->uniform[write.imm] = data.imm;
      } else {
        unknown.insert(write.imm);
      }
    }
    Exit exit{{}, program_.resolve(0, *registers_).variant, {}};
    exit.toVerify = program_.assumedBy(exit.variant);
    std::erase_if(exit.toVerify,
                  [&](const ir::KnownRegister& known) { return !unknown.contains(known.index); });
    return exit;
  }

  const ir::Program& program_;
  const Options& options_;
  Closure closure_;
  std::set<ir::FunctionKey> known_;
  std::unique_ptr<ir::Registers> registers_;
  bool callsPointers_ = false;
};

}  // namespace

Closure findClosure(const ir::Program& program, const Options& options) {
  return ClosureFinder(program, options).run();
}

}  // namespace wavetank::ptx
