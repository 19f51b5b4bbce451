// Bytes of one block, in no order: long runs of them as ranges, and the rest as bits.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "check/ranges.h"

namespace wavetank::check {

struct ByteMap {
  static constexpr size_t kPageBytes = 4096;
  struct Page {
    std::array<uint64_t, kPageBytes / 64> bits{};
    size_t number = 0;

    bool operator==(const Page&) const = default;
    // From a pool, since malloc would give them back to the system after each launch.
    static void* operator new(size_t bytes);
    static void operator delete(void* page);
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
