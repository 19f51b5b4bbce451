// Registered memory has no alias, so it cannot be protected. A copy of it shows at least the host's writes.
#pragma once

#include <cstddef>
#include <vector>

#include "check/ranges.h"

namespace wavetank::check {

class Snapshot {
 public:
  // It is empty if the memory is no longer mapped.
  explicit Snapshot(Range range);

  size_t size() const { return bytes_.size(); }
  // Adds those bytes of `ranges` that differ now, or the first few runs of them.
  void findChanges(const Ranges& ranges, Ranges& changes) const;

 private:
  uintptr_t start_;
  std::vector<std::byte> bytes_;
};

}  // namespace wavetank::check
