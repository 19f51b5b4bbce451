#include "ptx/closure.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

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
    noteCodePointers(function);
    for (uint32_t i = 0; i < function.blocks.size(); i++) {
      const Node& jump = function[function.blocks[i].body.back()];
      if (jump.op != Op::Jump) continue;
      Exit& exit = member.exits[ir::BlockId{i}] = variantAfter(member, function.blocks[i], isEntry);
      const std::optional<uint64_t> target = offsetFrom(ir::Input::ImageBase, function, jump.args[0]);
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
  void noteCodePointers(const ir::Function& function) {
    for (const Node& user : function.nodes) {
      if (user.op == Op::Jump || user.op == Op::Load || user.op == Op::Add) continue;
      for (const Value value : user.args) {
        const std::optional<uint64_t> address = offsetFrom(ir::Input::ImageBase, function, value);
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
