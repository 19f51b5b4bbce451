// Handling text that comes from users: names, paths and the files that they write.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wavetank {

std::string lowerCase(std::string_view text);

// Without the spaces at either end, no-break and zero-width ones included.
std::string_view trimmed(std::string_view text);

// With U+FFFD for each byte that is not part of a UTF-8 character.
std::string validUtf8(std::string_view text);

// Safe to show on one line of a terminal: control characters and invalid bytes become \xNN.
std::string printable(std::string_view text);

// A text file's contents as UTF-8, whether it has a byte order mark or is UTF-16 with one.
std::string decodeText(std::string_view bytes);

// "1 kernel", "2 kernels".
std::string counted(uint64_t count, std::string_view one, std::string_view many = "");

// Sixteen hexadecimal digits that are the same in every release, since reports keep them.
std::string stableHash(std::string_view text);

}  // namespace wavetank
