// The sequences that stand in for the GPU's approximate instructions and division helpers, against the
// host's maths library.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>

#include "decoder/lifting.h"
#include "decoder/llvm_tools.h"
#include "ir/evaluate.h"
#include "lift/float_math.h"

namespace wavetank::test {
namespace {

using lift::Expr;

// Every node's value in a function without loops, whose inputs are constants or Undef.
std::vector<uint64_t> evaluate(const ir::Function& function) {
  std::vector<uint64_t> values;
  for (const ir::Node& node : function.nodes) {
    std::array<uint64_t, 3> operands{};
    uint64_t bits = node.op == ir::Op::Const ? node.imm : 0;
    if (ir::isLaneWise(node.op) || node.op == ir::Op::Ballot || node.op == ir::Op::LaneMask) {
      for (size_t i = 0; i < node.args.size(); ++i) operands.at(i) = values[index(node.args[i])];
      const bool isWide = function[node.args[sizingOperand(node.op)]].type == ir::Type::B64;
      bits = ir::isLaneWise(node.op)
                 ? ir::evaluatorFor(node.op, isWide)(operands[0], operands[1], operands[2])
                 : operands[0];
    }
    values.push_back(bits & allOnes(node.type));
  }
  return values;
}

float resultOf(Expr (*function)(Expr), float x) {
  ir::Function scratch;
  ir::Graph graph(scratch);
  const Expr result = function({&graph, graph.f32(x)});
  return std::bit_cast<float>(static_cast<uint32_t>(evaluate(scratch)[index(result.value)]));
}

double ulpsBetween(float actual, double exact) {
  return std::abs(actual - exact) / std::ldexp(1.0, std::ilogb(exact) - 23);
}

TEST(Precision, Exp2AndLog2AreWithinOneUlp) {
  std::mt19937 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const float power =
        std::uniform_real_distribution<float>(-126, 128)(random) / static_cast<float>(1 << (i % 12));
    ASSERT_LE(ulpsBetween(resultOf(lift::exp2, power), std::exp2(double{power})), 1) << power;
    const float number = std::exp2(power);
    if (number == 1) continue;
    ASSERT_LE(ulpsBetween(resultOf(lift::log2, number), std::log2(double{number})), 1) << number;
  }
}

TEST(Precision, SinAndCosAreCloseEverywhere) {
  std::mt19937 random(2);
  for (int i = 0; i < 20'000; ++i) {
    const float turns =
        std::uniform_real_distribution<float>(-256, 256)(random) / static_cast<float>(1 << (i % 16));
    ASSERT_NEAR(resultOf(lift::sinOfTurns, turns), std::sin(2 * std::numbers::pi * turns), 0x1p-22) << turns;
    ASSERT_NEAR(resultOf(lift::cosOfTurns, turns), std::cos(2 * std::numbers::pi * turns), 0x1p-22) << turns;
  }
}

struct Division {
  // Flipping the quotient's sign changes nothing, but hides from the lifter that the steps belong together.
  bool isHidden = true;
  bool flushes = false;  // floats, but for the steps in the middle
};

// Division as clang compiles it, of v[0:1] by v[2:3] into v[4:5].
template <typename Float>
std::vector<uint32_t> divisionCode(Division division) {
  constexpr bool kWide = sizeof(Float) == 8;
  const auto v = [](int first) {
    return kWide ? fmt::format("v[{}:{}]", first, first + 1) : fmt::format("v{}", first);
  };
  const auto setDenormals = [division](int mode) {
    return division.flushes ? fmt::format("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), {}\n", mode) : "";
  };
  const std::string refineReciprocal = "v_fma_{0} {6}, -{4}, {5}, 1.0\nv_fma_{0} {5}, {6}, {5}, {5}\n";
  const std::string remainder = "v_fma_{0} {6}, -{4}, {3}, {7}\n";
  std::string steps = "v_div_scale_{0} {4}, s[0:1], {2}, {2}, {1}\nv_div_scale_{0} {7}, vcc, {1}, {2}, {1}\n";
  steps += "v_rcp_{0} {5}, {4}\n" + setDenormals(3) + refineReciprocal + (kWide ? refineReciprocal : "");
  steps +=
      "v_mul_{0} {3}, {7}, {5}\n" + remainder + (kWide ? "" : "v_fma_{0} {3}, {6}, {5}, {3}\n" + remainder);
  steps += setDenormals(0) + "v_div_fmas_{0} {3}, {6}, {5}, {3}\n";
  if (division.isHidden) steps += "v_xor_b32 v{8}, 0x80000000, v{8}\n";
  steps += "v_div_fixup_{0} {3}, {3}, {2}, {1}\n";
  const std::string file =
      assembleObject("kernel:\n" +
                         fmt::format(fmt::runtime(steps), kWide ? "f64" : "f32", v(0), v(2), v(4), v(6), v(8),
                                     v(10), v(12), kWide ? 5 : 4) +
                         "flat_store_dwordx2 v[20:21], v[4:5]\ns_endpgm",
                     {"kernel"});
  const isa::CodeObject object(std::as_bytes(std::span(file)));
  const isa::Bytes code = object.codeAt(object.kernels()[0].entryAddress);
  std::vector<uint32_t> words(code.size() / 4);
  std::memcpy(words.data(), code.data(), 4 * words.size());
  return words;
}

const ir::Node& storeIn(const ir::Function& function) {
  return *std::ranges::find(function.nodes, ir::Op::Store, &ir::Node::op);
}

template <typename Float, typename Bits>
Float divide(const std::vector<uint32_t>& steps, Bits numerator, Bits denominator) {
  constexpr uint32_t kEnableAllLanes = 0xbefe'01c1;
  constexpr uint32_t kMoveLiteral = 0x7e00'02ff;
  std::vector<uint32_t> words{kEnableAllLanes};
  for (uint32_t i = 0; i < 4; ++i) {
    words.push_back(kMoveLiteral | (i << 17));
    words.push_back(static_cast<uint32_t>(uint64_t{i < 2 ? numerator : denominator} >> (32 * (i % 2))));
  }
  words.insert(words.end(), steps.begin(), steps.end());
  const ir::Function function = programOf(words)->entry();
  const auto& data = storeIn(function).args;
  const std::vector<uint64_t> values = evaluate(function);
  return std::bit_cast<Float>(static_cast<Bits>(values[index(data[2])] | (values[index(data[3])] << 32)));
}

// Exponents near the ends of the range, and short fractions, which give exact ties among the denormals.
template <typename Float, typename Bits>
Bits awkwardNumber(std::mt19937_64& random) {
  constexpr int kFraction = std::numeric_limits<Float>::digits - 1;
  constexpr int kExponents = 2 * std::numeric_limits<Float>::max_exponent;
  const auto near = static_cast<int>(random() % 4 * kExponents / 2);
  const int offset = static_cast<int>(random() % 61) - 30;
  const Bits exponent = near > kExponents
                            ? random() % kExponents
                            : (near + kExponents + offset / static_cast<int>(1 + random() % 16)) % kExponents;
  const Bits fraction = (random() << (random() % 2 * (random() % 64))) & ((Bits{1} << kFraction) - 1);
  return (static_cast<Bits>(random() % 2) << (8 * sizeof(Bits) - 1)) | (exponent << kFraction) | fraction;
}

template <typename Float, typename Bits>
void expectExactDivision(bool flushes = false) {
  constexpr uint32_t kFlushFloats = 0xba00'0901;  // s_setreg_imm32_b32, whose literal is 0
  std::vector<uint32_t> steps = divisionCode<Float>({true, flushes});
  if (flushes) steps.insert(steps.begin(), {kFlushFloats, 0});
  const auto flushed = [flushes](Float x) {
    return flushes && std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(Float{0}, x) : x;
  };
  std::mt19937_64 random(3);
  for (int i = 0; i < 20'000; ++i) {
    const Bits numerator = awkwardNumber<Float, Bits>(random);
    const Bits denominator = awkwardNumber<Float, Bits>(random);
    const Float expected =
        flushed(flushed(std::bit_cast<Float>(numerator)) / flushed(std::bit_cast<Float>(denominator)));
    const auto actual = divide<Float>(steps, numerator, denominator);
    if (std::isnan(expected) && std::isnan(actual)) continue;
    ASSERT_EQ(std::bit_cast<Bits>(actual), std::bit_cast<Bits>(expected))
        << std::hex << numerator << " / " << denominator;
  }
}

TEST(Precision, DivisionHelpersGiveTheIeeeQuotientOfFloats) { expectExactDivision<float, uint32_t>(); }
TEST(Precision, DivisionHelpersGiveTheIeeeQuotientOfDoubles) { expectExactDivision<double, uint64_t>(); }

TEST(Precision, DivisionHelpersGiveTheIeeeQuotientWhenFlushing) {
  expectExactDivision<float, uint32_t>(true);
}

// Behind a branch, a mode that the function changes is not known while it is lifted.
TEST(Precision, AWholeDivisionIsLiftedAsOne) {
  constexpr uint32_t kBranchToNext = 0xbf82'0000;
  for (const bool flushes : {false, true}) {
    for (const bool isHidden : {false, true}) {
      std::vector<uint32_t> steps = divisionCode<float>({isHidden, flushes});
      steps.insert(steps.begin(), kBranchToNext);
      const ir::Function function = programOf(steps)->function({0, flushes ? 0x3c0U : 0x3f0U});
      const ir::Node* stored = &function[storeIn(function).args[2]];
      if (stored->op == ir::Op::FlushDenormal) stored = &function[stored->args[0]];
      EXPECT_EQ(stored->op == ir::Op::FDiv, !isHidden);
    }
  }
}

}  // namespace
}  // namespace wavetank::test
