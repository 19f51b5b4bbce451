// What a timeline says about a command.
#pragma once

#include <string>
#include <string_view>

#include "runtime/command.h"

namespace wavetank::runtime {

struct SliceLabel {
  std::string_view category;
  std::string name;
  std::string arguments{};  // members of a JSON object, each after a comma
};

SliceLabel labelOf(const Command& command);

// As a JSON string, and cut short if it is very long.
std::string quotedName(std::string_view name);

}  // namespace wavetank::runtime
