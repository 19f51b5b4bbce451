// The pages of pinned and managed memory that are closed to the host.
#pragma once

#include "check/ranges.h"

namespace wavetank::check {

class Protection {
 public:
  // Changes only the pages that differ. All others become readable and writable. `noAccess` wins.
  void set(Ranges noAccess, Ranges noWrite);

  bool stops(Range range, bool writes) const {
    return overlaps(noAccess_, range) || (writes && overlaps(noWrite_, range));
  }
  bool isEmpty() const { return noAccess_.empty() && noWrite_.empty(); }
  // It grows whenever a page is opened.
  uint64_t generation() const { return generation_; }

 private:
  Ranges noAccess_;
  Ranges noWrite_;
  uint64_t generation_ = 1;
};

}  // namespace wavetank::check
