// What a stream has been given and is not yet known to have finished.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/card/launcher.h"

namespace wavetank::runtime {

struct Flight {
  uint64_t number = 0;  // of its last command
  CardEvent event{};    // recorded just after that; most have none, since it would cost the card time
  Launched launched{};
  std::array<AllocationRef, 2> memory{};
  std::vector<std::shared_ptr<const void>> uses{};
};

// Safe to use from many threads. It calls nothing with its lock held, so a fault can always be explained.
class Flights {
 public:
  struct Landmark {
    uint64_t number = 0;
    CardEvent event;
  };

  uint64_t started() const { return started_; }
  uint64_t landed() const { return landed_; }

  // In the order of their numbers.
  void add(Flight flight);
  // The first `count` commands are over.
  void land(uint64_t count);

  CardEvent eventAfter(uint64_t number) const;  // null unless that very command has one
  std::optional<Landmark> firstLandmark() const;
  std::vector<Launched> launches() const;

 private:
  mutable std::mutex mutex_;
  std::deque<Flight> flights_;
  std::atomic<uint64_t> started_ = 0;
  std::atomic<uint64_t> landed_ = 0;
};

}  // namespace wavetank::runtime
