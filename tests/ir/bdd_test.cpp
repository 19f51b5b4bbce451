// Expected values come from truth tables: 64 bits hold any function of six variables.
#include "ir/bdd.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace wavetank::ir {
namespace {

constexpr uint32_t kVariables = 6;

uint64_t tableOfVariable(uint32_t variable) {
  uint64_t table = 0;
  for (uint32_t row = 0; row < 64; row++) table |= uint64_t{row >> variable & 1U} << row;
  return table;
}

// Whether some (or every) setting of the variables from `first` up makes the function true.
uint64_t quantified(uint64_t table, uint32_t first, bool exists) {
  for (uint32_t variable = first; variable < kVariables; variable++) {
    const uint64_t set = tableOfVariable(variable);
    const uint64_t swapped = (table & set) >> (1U << variable) | (table & ~set) << (1U << variable);
    table = exists ? table | swapped : table & swapped;
  }
  return table;
}

TEST(Bdds, HandlesAreEqualExactlyWhenTruthTablesAre) {
  Bdds bdds;
  std::vector<std::pair<Bdd, uint64_t>> functions{{Bdd::False, 0}, {Bdd::True, UINT64_MAX}};
  for (uint32_t i = 0; i < kVariables; i++) functions.emplace_back(bdds.variable(i + 1), tableOfVariable(i));
  std::mt19937 random(1);
  const auto pick = [&] { return functions[random() % functions.size()]; };
  for (int i = 0; i < 3000; i++) {
    const auto [f, fTable] = pick();
    const auto [g, gTable] = pick();
    const auto [h, hTable] = pick();
    EXPECT_EQ(bdds.implies(f, g), (fTable & ~gTable) == 0);
    functions.emplace_back(bdds.choose(f, g, h).value_or(Bdd::False), (fTable & gTable) | (~fTable & hTable));
    const uint32_t rank = random() % kVariables;
    if (i % 8 == 0) functions.emplace_back(bdds.upperBound(f, rank), quantified(fTable, rank, true));
    if (i % 8 == 1) functions.emplace_back(bdds.lowerBound(f, rank), quantified(fTable, rank, false));
  }
  std::map<Bdd, uint64_t> tables;
  std::map<uint64_t, Bdd> handles;
  for (const auto& [handle, table] : functions) {
    ASSERT_EQ(tables.emplace(handle, table).first->second, table);
    ASSERT_EQ(handles.emplace(table, handle).first->second, handle);
  }
  EXPECT_GT(handles.size(), 200U);
}

TEST(Bdds, GivesUpOnAFunctionThatExplodes) {
  // Pairs whose halves are far apart in the order need exponentially many nodes.
  constexpr uint32_t kPairs = 40;
  Bdds bdds;
  std::optional<Bdd> any = Bdd::False;
  for (uint32_t i = 1; i <= kPairs && any; i++) {
    any = bdds.either(*any, bdds.both(bdds.variable(i), bdds.variable(kPairs + i)).value_or(Bdd::False));
  }
  EXPECT_FALSE(any.has_value());
}

}  // namespace
}  // namespace wavetank::ir
