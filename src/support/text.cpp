#include "support/text.h"

#include <fmt/core.h>

#include <array>

namespace wavetank {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kReplacement = "\xef\xbf\xbd";

struct Character {
  char32_t code = 0;
  size_t length = 0;  // 0 if the bytes are not UTF-8
};

Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || text.size() < length) return {};
  char32_t code = lead & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return {};
    code = code << 6 | (text[i] & 0x3f);
  }
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  if (code < kLeast[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return {};
  return {code, length};
}

// Those that move the cursor, start a terminal's commands or turn the text around.
bool isControl(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

void appendUtf8(std::string& text, char32_t code) {
  const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>((following > 0 ? 0xff80 >> following : 0) | code >> 6 * following);
  for (int i = following - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
  const auto unitAt = [&](size_t at) -> char32_t {
    return static_cast<uint8_t>(bytes[at + bigEndian]) | static_cast<uint8_t>(bytes[at + !bigEndian]) << 8;
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unitAt(at);
    if (code >> 10 == 0x36 && at + 3 < bytes.size() && unitAt(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unitAt(at) & 0x3ff));
    }
    appendUtf8(text, code);
  }
  return text;
}

}  // namespace

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr auto kSpaces = std::to_array<std::string_view>(
      {" ", "\t", "\r", "\n", "\f", "\x1a", "\xc2\xa0", "\xe2\x80\x8b", kByteOrderMark});
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string validUtf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const size_t length = firstCharacter(text).length;
    valid += length > 0 ? text.substr(0, length) : kReplacement;
    text.remove_prefix(length > 0 ? length : 1);
  }
  return valid;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, length] = firstCharacter(text);
    const bool plain = length > 0 && !isControl(code);
    shown += plain ? std::string(text.substr(0, length)) : fmt::format("\\x{:02x}", uint8_t(text[0]));
    text.remove_prefix(plain ? length : 1);
  }
  return shown;
}

std::string decodeText(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return fromUtf16(bytes.substr(2), false);
  if (bytes.starts_with("\xfe\xff")) return fromUtf16(bytes.substr(2), true);
  return std::string(bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

std::string counted(uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

// 64-bit FNV-1a.
std::string stableHash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace wavetank
