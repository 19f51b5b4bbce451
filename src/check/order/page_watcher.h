// A check that wants to see the host touch pinned or managed memory after it has waited for the commands
// that used it.
#pragma once

#include "check/ranges.h"
#include "report/trace.h"

namespace wavetank::check {

// Safe for many threads. All but `report` are called with the host's watch locked, perhaps in a fault's
// handler.
class PageWatcher {
 public:
  // Whether there may be any such pages. Quick.
  virtual bool isWatching() const = 0;
  // Adds the pages on which it wants to see every access, and those on which only stores matter.
  virtual void addPages(Ranges& written, Ranges& read) = 0;

  // One access may be told twice, the first time without its trace. True if fewer pages now matter.
  virtual bool hostTouched(Range range, bool writes, report::TraceRef trace) = 0;
  // The host may do anything to these pages unseen, so `addPages` must now leave them out.
  virtual void giveUp(Range pages) = 0;
  virtual void report() {}

 protected:
  ~PageWatcher() = default;
};

}  // namespace wavetank::check
