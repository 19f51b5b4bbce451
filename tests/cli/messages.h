// Expectations about how a run ends, for suites whose program is the file SCENARIOS_SOURCE.
#pragma once

#include <fmt/core.h>

#include <csignal>

#include "cli/shell.h"

namespace wavetank::test {

constexpr int kAborted = -SIGABRT;
constexpr int kErrorFinding = 66;

template <class... Texts>
auto says(const Texts&... texts) {
  return testing::AllOf(testing::HasSubstr("wavetank: "), testing::HasSubstr(texts)...);
}

// "scenarios.hip:N" for the line that carries the mark.
inline std::string markedLine(const std::string& mark) {
  std::ifstream source(SCENARIOS_SOURCE);
  int number = 1;
  for (std::string line; std::getline(source, line) && !line.ends_with("LINE:" + mark);) ++number;
  return fmt::format("scenarios.hip:{}", number);
}

}  // namespace wavetank::test
