// Seeded random numbers that are the same with every compiler and standard library.
#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>

namespace wavetank::test {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // Seeded by a name, so that a test draws the same values whichever others run.
  explicit Random(std::string_view name) {
    for (const char letter : name) state_ = next() + static_cast<uint8_t>(letter);
  }

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint32_t below(uint64_t limit) { return static_cast<uint32_t>(next() % limit); }
  bool oneIn(uint32_t count) { return below(count) == 0; }

  template <class Choices>
  auto pick(const Choices& choices) {
    return choices[below(std::size(choices))];
  }

 private:
  uint64_t state_ = 0;
};

}  // namespace wavetank::test
