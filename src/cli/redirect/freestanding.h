// The little of a C library that the redirector needs. It is loaded into every process of a run, in a
// namespace of its own, where a second libc would cost time and might not match the program's loader.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wavetank::redirect {

// Returns a negated errno on failure.
long systemCall(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0);

template <typename T>
long word(T* pointer) {
  return reinterpret_cast<long>(pointer);
}

// Removes from `text` all up to and including the first `separator`, and returns what was before it.
std::string_view takeField(std::string_view& text, char separator);

// Removes the digits that it starts with, and returns their value.
uint64_t takeNumber(std::string_view& text);

// What follows the last slash.
std::string_view fileName(std::string_view path);

// Whether the path names that library, such as "libOpenCL", with or without a version.
bool isLibrary(std::string_view path, std::string_view library);

// The variable's value, or an empty string.
std::string_view findVariable(char** environment, std::string_view name);

// A C string of at most a path's length. What does not fit is dropped.
class Text {
 public:
  Text& operator<<(std::string_view part);
  Text& operator<<(uint64_t number);

  char* data() { return characters_.data(); }
  size_t size() const { return size_; }

 private:
  std::array<char, 4096> characters_{};
  size_t size_ = 0;
};

}  // namespace wavetank::redirect
