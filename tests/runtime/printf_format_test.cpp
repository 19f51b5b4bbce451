#include "runtime/printf_format.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>
#include <type_traits>
#include <vector>

namespace wavetank::runtime {
namespace {

// As clang passes it: narrow integers are promoted to int and then zero-extended.
template <class T>
void append(std::vector<uint64_t>& words, T value) {
  if constexpr (std::is_same_v<T, const char*>) {
    const size_t start = words.size();
    words.resize(start + std::strlen(value) / 8 + 1);
    std::memcpy(&words[start], value, std::strlen(value));
  } else if constexpr (sizeof value == 8) {
    words.push_back(std::bit_cast<uint64_t>(value));
  } else {
    words.push_back(static_cast<uint32_t>(value));
  }
}

template <class... Arguments>
std::string format(const char* text, Arguments... arguments) {
  std::vector<uint64_t> words;
  append(words, text);
  (append(words, arguments), ...);
  return formatPrintf(words);
}

template <class... Arguments>
void expectAsTheCLibrary(const char* text, Arguments... arguments) {
  std::array<char, 512> expected{};
  const int size = std::snprintf(expected.data(), expected.size(), text, arguments...);
  EXPECT_EQ(format(text, arguments...), std::string(expected.data(), size)) << text;
}

TEST(PrintfFormat, Integers) {
  for (const int value : {0, 7, -7, 300, -70000, INT32_MIN})
    for (const char* text :
         {"%d", "%i", "%u", "%o", "%#x", "%X", "%+5d|", "%-6d|", "% d", "%08.3d", "%hd", "%hhu", "%c"})
      expectAsTheCLibrary(text, value);
  for (const int64_t value : {int64_t{-1}, int64_t{1} << 40, INT64_MIN})
    for (const char* text : {"%ld", "%lld", "%llu", "%#lx", "%zu", "%td", "%jd"})
      expectAsTheCLibrary(text, value);
}

TEST(PrintfFormat, FloatingPoint) {
  for (const double value : {0.0, -0.0, 1.5, -123456.789, 1e-310, HUGE_VAL, std::nan("")})
    for (const char* text :
         {"%f", "%F", "%lf", "%.0f", "%#.0f", "%e", "%12.3E", "%g", "%G", "%a", "%+A", "%.f"})
      expectAsTheCLibrary(text, value);
  EXPECT_EQ(format("%Lf", 2.5), "2.500000");
}

TEST(PrintfFormat, StringsOfEveryLengthLeaveTheNextArgumentInPlace) {
  std::string text;
  for (int length = 0; length < 20; ++length, text += 'a') {
    expectAsTheCLibrary("[%s] [%-9.4s] %d", text.c_str(), text.c_str(), length);
    expectAsTheCLibrary((text + "%d").c_str(), length);
  }
}

TEST(PrintfFormat, StarsPointersAndPercentSigns) {
  expectAsTheCLibrary("%*d|%*d|%.*f|%*.*s|%.*d", 5, 1, -5, 2, 2, 3.14159, 6, 2, "word", -1, 9);
  expectAsTheCLibrary("%p %20p %p", static_cast<void*>(stdout), static_cast<void*>(stdin),
                      static_cast<void*>(nullptr));
  expectAsTheCLibrary("100%% of %d%%", 3);
}

TEST(PrintfFormat, NeverStoresThroughPercentN) {
  int target = -1;
  EXPECT_EQ(format("a%nb%d", &target, 5), "ab5");
  EXPECT_EQ(target, -1);
}

TEST(PrintfFormat, PrintsBadConversionsAsWritten) {
  EXPECT_EQ(format("%d and %5d and %s", 1), "1 and %5d and %s");
  EXPECT_EQ(format("%y %d", 4), "%y 4");
  EXPECT_EQ(format("end %"), "end %");
  EXPECT_EQ(formatPrintf({}), "");
}

TEST(PrintfFormat, LimitsFieldWidths) {
  EXPECT_EQ(format("%99999999999d", 1).size(), 1U << 20);
  EXPECT_EQ(format("%*d", INT32_MIN, 1).size(), 1U << 20);
}

TEST(PrintfFormat, RandomUnterminatedMessagesStayInBounds) {
  constexpr std::string_view kAlphabet = "%%%.-#hlL1dsfcpn$ ";
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text(24, ' ');
    for (char& letter : text) letter = kAlphabet[random() % kAlphabet.size()];
    std::vector<uint64_t> words(3);
    std::memcpy(words.data(), text.data(), text.size());
    // There are no arguments, so only "%%" and the like change anything.
    EXPECT_LE(formatPrintf(words).size(), text.size());
  }
}

}  // namespace
}  // namespace wavetank::runtime
