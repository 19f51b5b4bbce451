// The entry points for fuzzing. libFuzzer drives them in `./dev fuzz`, and replay.cpp in the tests.
#pragma once

#include <span>
#include <string_view>

namespace wavetank::fuzz {

struct Target {
  std::string_view name;
  // Reads the input and uses the result as the product would. It may throw Error, and nothing else.
  void (*read)(std::string_view input);

  bool accepts(std::string_view input) const;
};

std::span<const Target> targets();

}  // namespace wavetank::fuzz
