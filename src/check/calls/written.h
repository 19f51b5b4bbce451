// What copies and fills do to the record of written bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "check/heap.h"

namespace wavetank::check {

// Follows the rows of one command.
class WrittenTracker {
 public:
  void fill(uintptr_t to, size_t bytes);
  // Bytes that were never written stay so in their copy. Those of host memory all count as written.
  void copy(uintptr_t to, uintptr_t from, size_t bytes);

 private:
  Heap::Found target_;
  Heap::Found source_;
};

}  // namespace wavetank::check
