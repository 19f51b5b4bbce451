// Finds out which kernel stopped a card. The driver says only that one did, and some time later.
#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include "runtime/card/flights.h"

namespace wavetank::runtime {

// Safe to use from many threads.
class Suspects {
 public:
  void add(const Flights& flights);
  void remove(const Flights& flights);

  // `cause` follows the kernel's name, unless the kernel left its own account.
  [[noreturn]] void stopAtFault(std::string_view cause);

 private:
  std::vector<Launched> launches();

  std::mutex mutex_;
  std::vector<const Flights*> streams_;
};

}  // namespace wavetank::runtime
