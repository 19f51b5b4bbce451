// A wrong claim about an address's bits would leave out a test of its range or its alignment.
#include "ptx/bits.h"

#include <gtest/gtest.h>

#include "common/random.h"
#include "ir/evaluate.h"
#include "ir/graph.h"
#include "ir/signature.h"

namespace wavetank::ptx {
namespace {

uint64_t randomBits(test::Random& random) {
  const uint64_t bits = random.next() >> random.below(64) << random.below(random.oneIn(2) ? 6 : 64);
  return random.oneIn(4) ? ~bits : bits;
}

// Something true of the value.
Bits partOfTheTruth(test::Random& random, uint64_t value, ir::Type type) {
  const uint64_t known = random.oneIn(4) ? UINT64_MAX : randomBits(random);
  const uint64_t slack = std::min(randomBits(random), ir::allOnes(type) - value);
  return Bits{~value & known, value & known, value + slack}.as(type);
}

TEST(Bits, AllowWhatAnIntegerOperationGives) {
  test::Random random(1);
  for (auto op = ir::Op::Add; ir::isLaneWise(op); op = static_cast<ir::Op>(static_cast<int>(op) + 1)) {
    ir::Function function;
    ir::Graph graph(function);
    for (int trial = 0; trial < 2000 && !ir::isFloating(op); trial++) {
      const ir::Type sizing = random.oneIn(2) ? ir::Type::B32 : ir::Type::B64;
      std::vector<ir::Value> constants;
      std::vector<Bits> known;
      for (int i = 0; i < ir::signature(op).operands; i++) {
        const ir::Type type = ir::operandType(op, i, sizing);
        const uint64_t value = randomBits(random) & ir::allOnes(type);
        constants.push_back(graph.constant(type, value));
        known.push_back(partOfTheTruth(random, value, type));
      }
      const ir::Type type = ir::resultType(op, graph.typeOf(constants[ir::sizingOperand(op)]));
      const ir::Node& result = graph[graph.make(op, type, constants, 0)];
      ASSERT_EQ(result.op, ir::Op::Const) << name(op);
      ASSERT_TRUE(bitsOf(op, type, known).allows(result.imm)) << name(op) << ", trial " << trial;
    }
  }
}

TEST(Bits, KeepAnIndexsRangeAndAlignment) {
  const Bits scaled = bitsOf(ir::Op::Shl, ir::Type::B32, std::array{Bits::upTo(255), Bits::exactly(2)});
  const Bits address = bitsOf(ir::Op::Add, ir::Type::B32, std::array{scaled, Bits::exactly(1026)});
  EXPECT_EQ(address.most, 2046);
  EXPECT_EQ(address.known() & 3, 3);
  EXPECT_EQ(address.ones & 3, 2);
}

}  // namespace
}  // namespace wavetank::ptx
