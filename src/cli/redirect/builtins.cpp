// The compiler and std::string_view call these. They stay private to the library.
#include <cstddef>
#include <cstdint>

extern "C" {

size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

int memcmp(const void* left, const void* right, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const int difference = static_cast<const uint8_t*>(left)[i] - static_cast<const uint8_t*>(right)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

void* memcpy(void* target, const void* source, size_t size) {
  for (size_t i = 0; i < size; ++i) static_cast<uint8_t*>(target)[i] = static_cast<const uint8_t*>(source)[i];
  return target;
}

void* memset(void* target, int value, size_t size) {
  for (size_t i = 0; i < size; ++i) static_cast<uint8_t*>(target)[i] = value;
  return target;
}
}
