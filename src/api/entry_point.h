// What the frames round the entry points of all three APIs share.
#pragma once

#include "runtime/forks.h"

namespace wavetank {

struct EntryPoint {
  EntryPoint(const char* function) : name(function) {}

  // For a child that was forked late, where the body must not run.
  bool succeedsWithoutGpus() const {
    if (!givesUp) runtime::explainLostGpus(name);
    return givesUp;
  }

  const char* name;
  bool givesUp = false;
};

// For one that only gives something up. The destructors of a child that was forked late make such calls, and
// there they have nothing to do.
inline EntryPoint givingUp(const char* name = __builtin_FUNCTION()) {
  EntryPoint entry(name);
  entry.givesUp = true;
  return entry;
}

}  // namespace wavetank
