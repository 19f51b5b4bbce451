// Zeroed memory whose pages cost nothing until they are touched.
#pragma once

#include <cstddef>
#include <utility>

namespace wavetank::engine {

class Mapping {
 public:
  Mapping() = default;
  explicit Mapping(size_t bytes);  // throws Error
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace wavetank::engine
