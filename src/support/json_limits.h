// A parsed JSON value takes some hundred times the room of its shortest text, so files are measured first.
#pragma once

#include <cstddef>
#include <string_view>

namespace wavetank {

constexpr int kMaxJsonNesting = 64;
constexpr size_t kMaxJsonValues = 4'000'000;

// Throws Error, with a message that starts with `subject`, for text that is over either limit.
void checkJsonLimits(std::string_view text, std::string_view subject);

}  // namespace wavetank
