// Picks the waits that can all go together, and reports them.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "check/order/clock.h"

namespace wavetank::check {

// The waits that a program asked for, and what the run needed of them.
struct Waits {
  // One call stack.
  struct Place {
    Origin origin;
    uint64_t calls = 0;
    uint64_t dryCalls = 0;  // that left a queue with nothing to do
    bool isNeeded = false;
  };
  using Choice = std::vector<uint32_t>;  // places, of which at least one must stay

  std::vector<Place> places;
  std::set<Choice> choices;
};

// The indices of the places that can go. Every choice keeps one of its places, if possible a rare one.
std::vector<uint32_t> needlessPlaces(const Waits& waits);

// A user removes a line, so the stacks that share one stay or go together.
void reportNeedless(const Waits& waits);

}  // namespace wavetank::check
