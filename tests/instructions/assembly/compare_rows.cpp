// Vector comparisons.

#include "instructions/assembly/floats.h"
#include "instructions/assembly/operation.h"

namespace wavetank::test {
namespace {

// A condition's position in its list is the set of outcomes for which it holds.
enum Order : u32 { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
const std::vector<std::string> kIntegerConditions = {"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};
const std::vector<std::string> kFloatConditions = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                                   "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};

template <class T>
Order orderOf(T a, T b) {
  return a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
}

// The bit of v_cmp_class's mask that stands for the value.
template <class T>
u32 classOf(T value) {
  if (isNan(value)) return bit(toBits(value), sizeof(T) == 2 ? 9 : sizeof(T) == 4 ? 22 : 51);
  const u32 size = value == 0 ? 0 : isDenormal(value) ? 1 : std::isinf(wide(value)) ? 3 : 2;
  return std::signbit(wide(value)) ? 5 - size : 6 + size;
}

template <class T>
void addComparisons(Rows& rows, const std::string& suffix) {
  const auto& conditions = isFloat(typeOf<T>()) ? kFloatConditions : kIntegerConditions;
  for (u32 outcomes = 0; outcomes < conditions.size(); ++outcomes) {
    const std::string name = conditions[outcomes] + "_" + suffix;
    const auto holds = [=](T a, T b) { return (orderOf(a, b) & outcomes) != 0; };
    const u32 traits = kShort | (std::is_same_v<T, f32> ? u32{kFlushes} : 0);
    const bool everyForm = outcomes == kLess || outcomes == (kLess | kGreater);
    (everyForm ? addForms : addPlainForm)(rows, {"v_cmp_" + name, traits, holds});
    addPlainForm(rows, {"v_cmpx_" + name, traits | kWritesExec, holds});
  }
}

template <class T>
void addClassTests(Rows& rows, const std::string& suffix) {
  const auto holds = [](T a, u32 mask) { return bit(mask, classOf(a)); };
  addForms(rows, {"v_cmp_class_" + suffix, kShort, holds});
  addPlainForm(rows, {"v_cmpx_class_" + suffix, kShort | kWritesExec, holds});

  // Any bits at all, for signalling NaNs; and constants, as the compiler gives them: each class, and
  // neighbours with and without gaps.
  for (const u32 mask :
       {1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200, 3, 0x90, 0x1f8, 0x207, 0x260, 0x2a9, 0x3c2}) {
    addPlainForm(rows, {"v_cmp_class", 0, [=](T a) { return bit(mask, classOf(a)); }});
    Row& row = rows.back();
    row.text = "s_movk_i32 s48, " + hex(mask) + "; v_cmp_class_" + suffix + "_e64 " +
               (row.text.find("vcc") == std::string::npos ? "s[16:17], " : "vcc, ") +
               registerName('v', 4, 8 * sizeof(T)) + ", s48";
    if (mask == 1 || mask == 0x2a9) row.prepare = nullptr;
  }
}

}  // namespace

void addCompareRows(Rows& rows) {
  addComparisons<i16>(rows, "i16");
  addComparisons<u16>(rows, "u16");
  addComparisons<i32>(rows, "i32");
  addComparisons<u32>(rows, "u32");
  addComparisons<i64>(rows, "i64");
  addComparisons<u64>(rows, "u64");
  addComparisons<f16>(rows, "f16");
  addComparisons<f32>(rows, "f32");
  addComparisons<f64>(rows, "f64");
  addClassTests<f16>(rows, "f16");
  addClassTests<f32>(rows, "f32");
  addClassTests<f64>(rows, "f64");
}

}  // namespace wavetank::test
