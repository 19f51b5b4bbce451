// The table that `--stats` prints.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "engine/engine.h"

namespace wavetank::runtime {

// Safe to use from many threads.
class Stats {
 public:
  void record(const std::string& symbol, const engine::Outcome& outcome, std::chrono::nanoseconds time);
  void recordOnCard(const std::string& symbol, std::chrono::nanoseconds time) { record(symbol, {}, time); }

  // A line for each kernel, the most costly first.
  std::string table() const;

 private:
  struct Row {
    uint64_t launches = 0;
    std::chrono::nanoseconds time{};
    bool interpreted = false;
    bool compiled = false;  // with neither, it ran on a card
  };

  mutable std::mutex mutex_;
  std::map<std::string, Row> rows_;
};

}  // namespace wavetank::runtime
