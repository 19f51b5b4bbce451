// Gives each value its form and each access its Address, and leaves out what is then not needed.
#include <algorithm>
#include <set>

#include "compiler/lane_patterns.h"
#include "compiler/plan.h"

namespace wavetank::compiler {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

// An index that comes from memory alone is seldom regular.
std::vector<bool> findLaneFollowers(const ir::Function& function) {
  std::vector<bool> follows(function.nodes.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 0; i < follows.size(); i++) {
      const Node& node = function.nodes[i];
      if (follows[i] || !node.varying || node.op == Op::Atomic) continue;
      const bool isSpill = node.op == Op::Load && node.access().space != ir::Space::Global &&
                           node.access().space != ir::Space::Local;
      if (node.op == Op::Load && !isSpill) continue;
      // A choice between two uniform values is often the same in a whole chunk.
      const bool isStep =
          node.op == Op::Select && !function[node.args[1]].varying && !function[node.args[2]].varying;
      follows[i] =
          isSpill || isStep || node.args.empty() || std::ranges::any_of(node.args, [&](Value operand) {
            return function[operand].type != ir::Type::Bool && follows[index(operand)];
          });
      changed |= follows[i];
    }
  }
  return follows;
}

void addTerms(const Plan& plan, Address& address, Value value, uint64_t scale, int depth) {
  constexpr int kDepthLimit = 5;
  const ir::Function& f = plan.function;
  const Node& node = f[value];
  if (node.op == Op::Const) {
    address.offset += node.imm * scale;
    return;
  }
  const bool opens = plan[value].form == Form::Vector && depth < kDepthLimit;
  const bool byConstant = node.args.size() == 2 && f[node.args[1]].op == Op::Const;
  if (opens && (node.op == Op::Add || node.op == Op::Sub)) {
    addTerms(plan, address, node.args[0], scale, depth + 1);
    addTerms(plan, address, node.args[1], node.op == Op::Add ? scale : -scale, depth + 1);
  } else if (opens && byConstant && (node.op == Op::Shl || node.op == Op::Mul)) {
    const uint64_t operand = f[node.args[1]].imm;
    addTerms(plan, address, node.args[0], node.op == Op::Shl ? scale << operand : scale * operand, depth + 1);
  } else if (opens && (node.op == Op::SExt || node.op == Op::ZExt)) {
    address.terms.push_back({node.args[0], scale, node.op == Op::SExt});
  } else {
    address.terms.push_back({value, scale, true});
  }
}

// A checker adds its answer of where some lanes must go instead. Gives the address without that.
Value takeDetour(const ir::Function& f, Address& address, Value sum) {
  for (size_t side = 0; side < 2 && f[sum].op == Op::Add; side++) {
    const Node& added = f[f[sum].args[side]];
    if (added.op != Op::Select || f[added.args[0]].op != Op::LaneMask || f[added.args[2]].op != Op::Answer ||
        f[added.args[1]].op != Op::Const || f[added.args[1]].imm != 0)
      continue;
    address.detour = {f[added.args[0]].args[0], added.args[2]};
    return f[sum].args[1 - side];
  }
  return sum;
}

void planAccess(Plan& plan, Value access, const std::vector<bool>& followsLanes) {
  const Node& node = plan.function[access];
  Address& address = plan.addresses[access];
  address.offset = static_cast<int64_t>(node.access().offset);
  const Value own = takeDetour(plan.function, address, node.args[0]);
  const Node& pointer = plan.function[own];
  address.mayBeVariable = node.access().space == ir::Space::Flat && node.access().bytes >= 4 &&
                          node.op != Op::Atomic && pointer.op != Op::Add;
  // Two registers that nothing shows to be a number, as in unoptimised code.
  const bool isInHalves = address.mayBeVariable && pointer.op == Op::Pack && plan[own].form == Form::Vector;
  if (isInHalves)
    address.terms = {{pointer.args[0], 1, false}, {pointer.args[1], uint64_t{1} << 32U, false}};
  else if (pointer.type == ir::Type::B64)
    addTerms(plan, address, own, 1, 0);
  else
    address.terms.push_back({own, 1, true});

  std::vector<Value>& operands = plan[access].operands;
  const bool ignoresMask =
      node.op == Op::Load && node.access().space == ir::Space::Local && plan[access].form != Form::Vector;
  operands.erase(operands.begin(), operands.begin() + (ignoresMask ? 2 : 1));
  if (address.detour) operands.insert(operands.end(), {address.detour->spared, address.detour->offset});
  address.mayBeRegular = !isInHalves;
  for (const Address::Term& term : address.terms) {
    operands.push_back(term.value);
    if (plan[term.value].form == Form::Vector && !followsLanes[index(term.value)])
      address.mayBeRegular = false;
  }
}

// The blocks of each loop that holds no such node.
std::vector<bool> findLoopBlocksWithout(const ir::Function& f, bool (*isExcluded)(const Node&)) {
  std::vector<bool> found(f.blocks.size());
  const auto holdsOne = [&](ir::BlockId block) {
    return std::ranges::any_of(f[block].body, [&](Value value) { return isExcluded(f[value]); });
  };
  const ir::ControlFlow flow(f);
  for (const ir::Loop& loop : flow.loops()) {
    if (std::ranges::any_of(loop.blocks, holdsOne)) continue;
    for (const ir::BlockId block : loop.blocks) found[index(block)] = true;
  }
  return found;
}

bool isBarrier(const Node& node) { return node.op == Op::Barrier; }

bool isSeenByOthers(const Node& node) {
  return isBarrier(node) || node.op == Op::Atomic ||
         (node.op == Op::Store && node.access().space != ir::Space::Private);
}

// An index against a bound, or against one value. A few scalars nearly always settle that for the wave.
void findIndexTests(Plan& plan) {
  const ir::Function& f = plan.function;
  // Such a loop may become a region, which has no whole waves.
  const std::vector<bool> isQuiet = findLoopBlocksWithout(f, isSeenByOthers);
  const auto isRegular = [&](Value operand) {
    return plan[operand].form == Form::Scalar && std::abs(plan[operand].stride) <= INT32_MAX &&
           f[operand].type != ir::Type::Bool;
  };
  for (size_t i = 0; i < f.nodes.size(); i++) {
    const Node& node = f.nodes[i];
    const bool isTest = node.op == Op::LtS || node.op == Op::LtU ||
                        (node.op == Op::Eq && plan[node.args[0]].stride - plan[node.args[1]].stride == 1);
    if (isTest && isPerChunk(plan.values[i].form) && std::ranges::all_of(node.args, isRegular) &&
        !isQuiet[index(node.block)])
      plan.values[i].form = Form::Word;
  }
}

void dropUnused(Plan& plan) {
  std::vector<bool> used(plan.values.size());
  std::vector<Value> work;
  for (uint32_t i = 0; i < used.size(); i++) {
    if (has(plan.function.nodes[i].op, ir::kEffect) || has(plan.function.nodes[i].op, ir::kEnds))
      work.push_back(Value{i});
  }
  while (!work.empty()) {
    const Value value = work.back();
    work.pop_back();
    if (used[index(value)]) continue;
    used[index(value)] = true;
    work.insert(work.end(), plan[value].operands.begin(), plan[value].operands.end());
  }
  for (size_t i = 0; i < used.size(); i++) {
    if (!used[i]) plan.values[i] = {};
  }
}

void markRemade(Plan& plan) {
  std::set<std::pair<Op, uint64_t>> written;
  for (const Node& node : plan.function.nodes) {
    if (node.op == Op::WriteRegister) written.emplace(Op::ReadRegister, node.imm);
    if (node.op == Op::WriteLaneRegister) written.emplace(Op::ReadLaneRegister, node.imm);
  }
  for (size_t i = 0; i < plan.values.size(); i++) {
    const Node& node = plan.function.nodes[i];
    plan.values[i].isRemade =
        has(node.op, ir::kPure) && node.args.empty() && !written.contains({node.op, node.imm});
  }
}

}  // namespace

void chooseForms(Plan& plan, const engine::jit::Request& request) {
  const ir::Function& f = plan.function;
  const auto inWave = findStrides(f, ir::kWaveSize, request.rowLanes);
  const auto inChunk = findStrides(f, plan.lanes, request.rowLanes);
  for (size_t i = 0; i < f.nodes.size(); i++) {
    const Op op = f.nodes[i].op;
    const bool isForWave = has(op, ir::kEnds) || op == Op::Fence || op == Op::Interrupt ||
                           op == Op::Observe || op == Op::WriteRegister;
    ValuePlan& value = plan.values[i];
    value.form = inWave[i] || isForWave ? Form::Scalar
                 : inChunk[i]           ? Form::Chunked
                 : op == Op::LaneMask   ? Form::Word
                                        : Form::Vector;
    value.stride = inWave[i].value_or(inChunk[i].value_or(0));
    value.operands = f.nodes[i].args;
  }
  findIndexTests(plan);
  const std::vector<bool> runsAlone = findLoopBlocksWithout(f, isBarrier);
  const std::vector<bool> isInLoop = findLoopBlocksWithout(f, [](const Node&) { return false; });
  const std::vector<bool> followsLanes = findLaneFollowers(f);
  // Checked code leaves memory idle for long enough that any processor gains.
  const bool prefetchesLoads = request.prefetchesLoads || std::ranges::any_of(f.nodes, isMostlyZero);
  for (uint32_t i = 0; i < f.nodes.size(); i++) {
    if (!isAccess(f.nodes[i].op)) continue;
    planAccess(plan, Value{i}, followsLanes);
    if (f.nodes[i].access().space != ir::Space::Global) continue;
    const size_t block = index(f.nodes[i].block);
    const bool isStream = !isInLoop[block] && (f.nodes[i].op != Op::Load || prefetchesLoads);
    plan.addresses[Value{i}].prefetch = runsAlone[block] ? Prefetch::Turn
                                        : isStream       ? Prefetch::Stream
                                                         : Prefetch::None;
  }
  findWindows(plan);
  dropUnused(plan);
  markRemade(plan);
}

}  // namespace wavetank::compiler
