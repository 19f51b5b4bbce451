// Formats what a kernel passed to printf.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace wavetank::runtime {

// `words` holds the format and then its arguments: a word for each number, and strings padded to whole
// words. `%n` stores nothing. A conversion that is malformed or has no argument is printed as written.
std::string formatPrintf(std::span<const uint64_t> words);

}  // namespace wavetank::runtime
