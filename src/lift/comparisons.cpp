// Comparisons, into a lane mask or SCC.

#include <initializer_list>
#include <string>

#include "lift/alu.h"
#include "lift/float_math.h"

namespace wavetank::lift {
namespace {

struct Condition {
  std::string_view name;
  Alu::Function test;
};

template <Alu::Function kTest>
Expr negated(Alu& x) {
  return ~kTest(x);
}

Expr never(Alu& x) { return x.wave.boolean(false); }

template <Op kLess>
constexpr std::array<Condition, 9> kIntegerConditions{{
    {"f", never},
    {"t", negated<never>},
    {"eq", binary<Op::Eq>},
    {"ne", negated<binary<Op::Eq>>},
    {"lg", negated<binary<Op::Eq>>},  // the scalar unit's spelling
    {"lt", binary<kLess>},
    {"ge", negated<binary<kLess>>},
    {"gt", reversed<kLess>},
    {"le", negated<reversed<kLess>>},
}};

constexpr std::array<Condition, 16> kFloatConditions{{
    {"f", never},
    {"tru", negated<never>},
    {"eq", binary<Op::FEq>},
    {"neq", negated<binary<Op::FEq>>},
    {"lg", binary<Op::FNe>},
    {"nlg", negated<binary<Op::FNe>>},
    {"lt", binary<Op::FLt>},
    {"nlt", negated<binary<Op::FLt>>},
    {"le", binary<Op::FLe>},
    {"nle", negated<binary<Op::FLe>>},
    {"gt", reversed<Op::FLt>},
    {"ngt", negated<reversed<Op::FLt>>},
    {"ge", reversed<Op::FLe>},
    {"nge", negated<reversed<Op::FLe>>},
    {"u", binary<Op::FUnordered>},
    {"o", negated<binary<Op::FUnordered>>},
}};

// The mask's bits stand for: signalling and quiet NaN; then infinite, normal, denormal and zero below
// zero; then the same above it, in the opposite order.
Expr isInClasses(Alu& x) {
  const bool isHalf = x.in.src[0].type == isa::OperandType::F16;
  const uint32_t signBit = isHalf ? 15 : x.a.width() - 1;
  const uint64_t sizeBits = (uint64_t{1} << signBit) - 1;
  const uint64_t normal = uint64_t{1} << (isHalf ? 10 : FloatFormat(x.a).fractionBits);
  const uint64_t infinite = sizeBits & ~(normal - 1);
  const Expr size = x.a & sizeBits;
  const auto isBetween = [size](uint64_t first, uint64_t end) {
    return lessUnsigned(size - first, end - first);
  };
  const auto wanted = [&](uint32_t negative) {
    return select(testBit(x.a, signBit), testBit(x.b, negative), testBit(x.b, 11 - negative));
  };
  const uint64_t quiet = infinite + normal / 2;
  return (testBit(x.b, 0) & isBetween(infinite + 1, quiet)) | (testBit(x.b, 1) & ~lessUnsigned(size, quiet)) |
         (wanted(2) & equal(size, infinite)) | (wanted(3) & isBetween(normal, infinite)) |
         (wanted(4) & isBetween(1, normal)) | (wanted(5) & equal(size, 0));
}

void addFamily(SemanticsTable& table, std::span<const Condition> conditions,
               std::initializer_list<std::string_view> types, uint32_t flags = 0) {
  for (const auto& [name, test] : conditions) {
    for (const std::string_view type : types) {
      const std::string suffix = std::string(name).append("_").append(type);
      addAlu(table, "v_cmp_" + suffix, test, flags);
      addAlu(table, "v_cmpx_" + suffix, test, flags | kWritesExec);
      if (type != "i32" && type != "u32" && type != "u64") continue;
      addAlu(table, "s_cmp_" + suffix, test);
      addAlu(table, "s_cmpk_" + suffix, test);
    }
  }
}

}  // namespace

void addComparisons(SemanticsTable& table) {
  constexpr std::array<Condition, 1> kClass{{{"class", isInClasses}}};
  addFamily(table, kIntegerConditions<Op::LtS>, {"i16", "i32", "i64"});
  addFamily(table, kIntegerConditions<Op::LtU>, {"u16", "u32", "u64"});
  addFamily(table, kFloatConditions, {"f16", "f32", "f64"});
  addFamily(table, kClass, {"f16", "f32", "f64"}, kRawBits);
  addAlu(table, "s_bitcmp0_b32 s_bitcmp0_b64", [](Alu& x) { return ~testBit(x.a, x.b); });
  addAlu(table, "s_bitcmp1_b32 s_bitcmp1_b64", [](Alu& x) { return testBit(x.a, x.b); });
}

}  // namespace wavetank::lift
