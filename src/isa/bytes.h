// Bounds-checked reading of files that may be damaged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "support/error.h"

namespace wavetank::isa {

using Bytes = std::span<const std::byte>;

[[noreturn]] inline void throwDamaged(std::string_view detail) {
  throw Error("truncated or damaged binary: " + std::string(detail));
}

// `what` names the part for the message, as in "the symbol table".
inline Bytes slice(Bytes bytes, uint64_t offset, uint64_t size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throwDamaged(std::string(what).append(" is out of bounds"));
  return bytes.subspan(offset, size);
}

template <typename T>
T readAt(Bytes bytes, uint64_t offset, std::string_view what) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof(T), what).data(), sizeof(T));
  return value;
}

inline std::string_view asText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace wavetank::isa
