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
  // In order of size: zeros, denormals, normals, infinities, and signalling and quiet NaNs.
  const std::array<uint64_t, 7> starts{0,           1, normal, infinite, infinite + 1, infinite + normal / 2,
                                       sizeBits + 1};
  constexpr std::array<uint32_t, 6> kPositiveBits{6, 7, 8, 9, 0, 1};
  constexpr std::array<uint32_t, 6> kNegativeBits{5, 4, 3, 2, 0, 1};
  const auto isNamed = [&](const std::array<uint32_t, 6>& bits) {
    const auto isWanted = [&](size_t kind) { return testBit(x.b, bits[kind]); };
    std::optional<Expr> found;
    for (size_t first = 0, end = 1; first < bits.size(); first = end++) {
      // Neighbours that a constant names are one range.
      while (end < bits.size() && isWanted(first).constant() &&
             isWanted(end).constant() == isWanted(first).constant())
        end++;
      const Expr isIn = end == bits.size() ? ~lessUnsigned(size, starts[first])
                        : starts[end] - starts[first] == 1
                            ? equal(size, starts[first])
                            : lessUnsigned(size - starts[first], starts[end] - starts[first]);
      found = found ? *found | (isWanted(first) & isIn) : isWanted(first) & isIn;
    }
    return *found;
  };
  return select(testBit(x.a, signBit), isNamed(kNegativeBits), isNamed(kPositiveBits));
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
