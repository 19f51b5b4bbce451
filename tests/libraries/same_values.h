// Comparisons of long vectors that name the first difference.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

template <typename T, typename Agree>
testing::AssertionResult allAgree(const std::vector<T>& actual, const std::vector<T>& expected, Agree agree) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    if (agree(actual[i], expected[i])) continue;
    return testing::AssertionFailure()
           << "value " << i << " of " << actual.size() << " is " << testing::PrintToString(actual[i])
           << ", not " << testing::PrintToString(expected[i]);
  }
  return testing::AssertionSuccess();
}

template <typename T>
testing::AssertionResult sameValues(const std::vector<T>& actual, const std::vector<T>& expected) {
  return allAgree(actual, expected, [](const T& a, const T& b) { return a == b; });
}

// The tolerance is absolute below 1, and relative above.
template <typename T>
testing::AssertionResult closeValues(const std::vector<T>& actual, const std::vector<T>& expected,
                                     double tolerance) {
  return allAgree(actual, expected,
                  [=](T a, T b) { return std::abs(a - b) <= tolerance * (1 + std::abs(b)); });
}
