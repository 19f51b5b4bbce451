// Formats what a kernel passed to printf.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace wavetank::runtime {

// `words` holds the format and then its arguments: a word for each number, and strings padded to whole
// words. `%n` stores nothing. A conversion that is malformed or has no argument is printed as written.
std::string formatPrintf(std::span<const uint64_t> words);

// The same for OpenCL C, which has vectors. Each argument is given as the bytes that the kernel stored.
std::string formatOpenClPrintf(std::string_view format, std::span<const std::string_view> arguments);

}  // namespace wavetank::runtime
