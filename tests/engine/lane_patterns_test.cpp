// Every stride that the analysis claims is checked against the values, computed lane by lane.
#include "compiler/lane_patterns.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/signature.h"

namespace wavetank::compiler {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

uint64_t randomNumber(std::mt19937_64& random) {
  const uint64_t power = uint64_t{1} << random() % (random() % 2 == 0 ? 8 : 64);
  const std::array choices{
      power, power - 1, -power, power * 3, random() % 70, random(), (uint64_t{1} << 31U) - power};
  return choices[random() % choices.size()];
}

ir::Function randomExpressions(std::mt19937_64& random) {
  constexpr std::array kOps{Op::Add,    Op::Sub, Op::Mul,  Op::And,  Op::Or,   Op::Xor,
                            Op::Not,    Op::Shl, Op::LShr, Op::AShr, Op::LtS,  Op::LtU,
                            Op::Select, Op::Lo,  Op::Hi,   Op::Pack, Op::ZExt, Op::SExt};
  ir::Function function;
  ir::Builder b(function);
  std::vector<Value> values{b.laneId(), b.input(ir::Input::LocalIdX), b.input(ir::Input::GroupIdX),
                            b.input(ir::Input::Arguments)};
  const auto pick = [&](Type type, bool mayBeConstant) {
    for (int attempt = mayBeConstant && random() % 2 == 0 ? 0 : 20; attempt > 0; attempt--) {
      const Value value = values[random() % values.size()];
      if (b.typeOf(value) == type) return value;
    }
    return b.constant(type, randomNumber(random));
  };
  for (int i = 0; i < 24; i++) {
    const Op op = kOps[random() % kOps.size()];
    const Type sizing = random() % 3 == 0 ? Type::B64 : Type::B32;
    std::vector<Value> operands;
    for (int position = 0; position < signature(op).operands; position++) {
      operands.push_back(pick(operandType(op, position, sizing), position > 0));
    }
    values.push_back(b.make(op, resultType(op, sizing), operands, 0));
  }
  return function;
}

// The value of each node in one lane.
std::vector<uint64_t> evaluateLane(const ir::Function& function, uint32_t lane, uint32_t localId,
                                   uint64_t uniform) {
  std::vector<uint64_t> results;
  for (const ir::Node& node : function.nodes) {
    std::array<uint64_t, 3> operands{};
    for (size_t i = 0; i < node.args.size(); i++) operands[i] = results[index(node.args[i])];
    uint64_t result = node.op == Op::LaneId ? lane : node.imm;
    if (node.op == Op::Input) result = isLocalId(static_cast<ir::Input>(node.imm)) ? localId : uniform;
    if (ir::isLaneWise(node.op)) {
      const bool wide = function[node.args[ir::sizingOperand(node.op)]].type == Type::B64;
      result = ir::evaluatorFor(node.op, wide)(operands[0], operands[1], operands[2]);
    }
    results.push_back(result & allOnes(node.type));
  }
  return results;
}

TEST(LanePatterns, EveryClaimedStrideHolds) {
  std::mt19937_64 random(1);
  int rising = 0;
  for (int round = 0; round < 4000; round++) {
    const ir::Function function = randomExpressions(random);
    const uint32_t lanes = std::array{8, 16, 64}[round % 3];
    const auto strides = findStrides(function, lanes, lanes);
    const uint32_t firstLane = random() % ir::kWaveSize / lanes * lanes;
    const uint32_t firstId = random() % 1024 / lanes * lanes;
    const uint64_t uniform = randomNumber(random);
    const std::vector<uint64_t> first = evaluateLane(function, firstLane, firstId, uniform);
    for (uint32_t lane = 1; lane < lanes; lane++) {
      const std::vector<uint64_t> results = evaluateLane(function, firstLane + lane, firstId + lane, uniform);
      for (size_t i = 0; i < results.size(); i++) {
        if (!strides[i]) continue;
        const uint64_t stride = strides[i].value_or(0);
        rising += lane == 1 && stride != 0 ? 1 : 0;
        ASSERT_EQ(results[i], (first[i] + stride * lane) & allOnes(function.nodes[i].type))
            << "round " << round << ", node " << i << ", " << name(function.nodes[i].op);
      }
    }
  }
  // More than the two leaves of each round.
  EXPECT_GT(rising, 4000 * 4);
}

}  // namespace
}  // namespace wavetank::compiler
