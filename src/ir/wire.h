// Writes and reads plain values, and vectors and strings of them, in the host's own layout.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "support/error.h"

namespace wavetank::ir {

// Padding would make equal values give different bytes.
template <class T>
concept Plain = std::has_unique_object_representations_v<T>;

class WireWriter {
 public:
  template <class... Fields>
  void operator()(const Fields&... fields) {
    (write(fields), ...);
  }
  template <class Sequence>
  void size(const Sequence& sequence) {
    write(static_cast<uint32_t>(sequence.size()));
  }
  std::string take() { return std::move(bytes_); }

 private:
  template <class T>
  void write(const T& field) {
    if constexpr (Plain<T>) {
      bytes_.append(reinterpret_cast<const char*>(&field), sizeof field);
    } else {
      static_assert(Plain<typename T::value_type>);
      size(field);
      bytes_.append(reinterpret_cast<const char*>(field.data()), field.size() * sizeof field[0]);
    }
  }

  std::string bytes_;
};

// Throws Error if the bytes end early.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (read(fields), ...);
  }
  template <class Sequence>
  void size(Sequence& sequence) {
    uint32_t count = 0;
    read(count);
    need(count);
    sequence.resize(count);
  }

 private:
  void need(size_t bytes) const {
    if (bytes > rest_.size()) throw Error("a message ends early");
  }
  void copy(void* to, size_t bytes) {
    need(bytes);
    if (bytes != 0) std::memcpy(to, rest_.data(), bytes);
    rest_.remove_prefix(bytes);
  }
  template <class T>
  void read(T& field) {
    if constexpr (Plain<T>) {
      copy(&field, sizeof field);
    } else {
      size(field);
      copy(field.data(), field.size() * sizeof field[0]);
    }
  }

  std::string_view rest_;
};

}  // namespace wavetank::ir
