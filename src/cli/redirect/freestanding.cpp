#include "cli/redirect/freestanding.h"

namespace wavetank::redirect {

long systemCall(long number, long a, long b, long c, long d, long e, long f) {
  asm volatile("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9; syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "m"(d), "m"(e), "m"(f)
               : "rcx", "r8", "r9", "r10", "r11", "memory");
  return number;
}

std::string_view takeField(std::string_view& text, char separator) {
  size_t length = 0;
  while (length < text.size() && text[length] != separator) ++length;
  std::string_view field = text;
  field.remove_suffix(text.size() - length);
  text.remove_prefix(length < text.size() ? length + 1 : length);
  return field;
}

uint64_t takeNumber(std::string_view& text) {
  uint64_t number = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
    number = number * 10 + (text[0] - '0');
  }
  return number;
}

std::string_view fileName(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

bool isLibrary(std::string_view path, std::string_view library) {
  std::string_view name = fileName(path);
  std::string_view stem = takeField(name, '.');
  if (!stem.starts_with(library) || takeField(name, '.') != "so") return false;
  stem.remove_prefix(library.size());
  // Python wheels rename what they bundle to <library>-<hash>.so.
  return stem.empty() || stem.front() == '-';
}

std::string_view findVariable(char** environment, std::string_view name) {
  for (; *environment != nullptr; ++environment) {
    std::string_view entry = *environment;
    if (takeField(entry, '=') == name) return entry;
  }
  return {};
}

Text& Text::operator<<(std::string_view part) {
  for (const char c : part) {
    if (size_ + 1 < characters_.size()) characters_[size_++] = c;
  }
  return *this;
}

Text& Text::operator<<(uint64_t number) {
  if (number >= 10) *this << number / 10;
  const char digit = static_cast<char>('0' + number % 10);
  return *this << std::string_view(&digit, 1);
}

}  // namespace wavetank::redirect
