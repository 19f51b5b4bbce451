#include "compiler/plan.h"

#include "ir/observer.h"

namespace wavetank::compiler {

bool Plan::readsAcrossLanes(ir::Value user, size_t position) const {
  const ir::Op op = function[user].op;
  return op == ir::Op::Permute || op == ir::Op::Observe ||
         (position == 0 && (op == ir::Op::Shuffle || has(op, ir::kUniform)));
}

bool Plan::isLogicOnMasks(ir::Value value) const {
  using ir::Op;
  const Op op = function[value].op;
  return (op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Not || op == Op::Select) &&
         function[value].type == ir::Type::Bool;
}

std::vector<ir::Value> Plan::partsOf(ir::Value load) const {
  std::vector<ir::Value> parts;
  for (uint32_t i = index(load) + 1; function.nodes[i].op == ir::Op::Part; i++) {
    if (values[i].form != Form::Unused) parts.push_back(ir::Value{i});
  }
  return parts;
}

bool isMostlyZero(const ir::Node& node) {
  return (node.op == ir::Op::Answer || node.op == ir::Op::LaneAnswer) &&
         node.imm < offsetof(ir::Answers, areZeros);
}

Plan makePlan(const ir::Function& function, const engine::jit::Request& request) {
  const bool avx512 = request.extension > engine::VectorExtension::Avx2;
  // A chunk that spans two rows of a group has no regular addresses, which costs more than narrow vectors.
  const uint32_t lanes = avx512 && request.rowLanes != 8 ? 16 : 8;
  Plan plan{function, avx512, lanes, {}, {}, {}, {}, {}};
  plan.values.resize(function.nodes.size());
  plan.blocks.resize(function.blocks.size());
  chooseForms(plan, request);
  chooseDenormalMode(plan);
  findRegions(plan);
  findPartialWords(plan);
  cutSegments(plan);
  chooseCopies(plan);
  layOutFrame(plan);
  return plan;
}

}  // namespace wavetank::compiler
