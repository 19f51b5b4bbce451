// Bytes of one block, in no order: long runs of them as ranges, and the rest as bits.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace wavetank::check {

struct Range {
  uintptr_t start = 0;
  uintptr_t end = 0;

  bool operator==(const Range&) const = default;
};

struct ByteMap {
  static constexpr size_t kPageBytes = 4096;
  struct Page {
    std::array<uint64_t, kPageBytes / 64> bits{};
    size_t number = 0;

    bool operator==(const Page&) const = default;
  };

  uintptr_t base = 0;  // of page 0
  std::vector<Range> ranges;
  std::vector<std::unique_ptr<Page>> pages;

  void tidyRanges();  // sorts them, and joins those that touch
  void tidy();        // that, and sorts the pages

  // These need it tidy.
  std::vector<Range> list() const;  // ascending, and apart
  bool isSpelledAs(const ByteMap& other) const;
};

}  // namespace wavetank::check
