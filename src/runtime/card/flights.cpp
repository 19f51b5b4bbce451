#include "runtime/card/flights.h"

#include <algorithm>

namespace wavetank::runtime {

void Flights::add(Flight flight) {
  const std::lock_guard lock(mutex_);
  started_ = flight.number;
  // A loop that repeats one launch or copy keeps one flight.
  if (!flights_.empty() && !flight.event) {
    Flight& last = flights_.back();
    if (!last.event && last.launched.variant == flight.launched.variant && last.memory == flight.memory &&
        last.uses == flight.uses) {
      last.number = flight.number;
      return;
    }
  }
  flights_.push_back(std::move(flight));
}

void Flights::land(uint64_t count) {
  while (true) {
    Flight over;  // may hold the last reference to memory or a module, which goes after the lock
    const std::lock_guard lock(mutex_);
    if (flights_.empty() || flights_.front().number > count) {
      landed_ = std::max(landed_.load(), count);
      return;
    }
    over = std::move(flights_.front());
    flights_.pop_front();
  }
}

CardEvent Flights::eventAfter(uint64_t number) const {
  const std::lock_guard lock(mutex_);
  const auto flight = std::ranges::lower_bound(flights_, number, {}, &Flight::number);
  return flight != flights_.end() && flight->number == number ? flight->event : nullptr;
}

std::optional<Flights::Landmark> Flights::firstLandmark() const {
  const std::lock_guard lock(mutex_);
  for (const Flight& flight : flights_)
    if (flight.event) return Landmark{flight.number, flight.event};
  return std::nullopt;
}

std::vector<Launched> Flights::launches() const {
  const std::lock_guard lock(mutex_);
  std::vector<Launched> all;
  for (const Flight& flight : flights_)
    if (flight.launched.kernel) all.push_back(flight.launched);
  return all;
}

}  // namespace wavetank::runtime
