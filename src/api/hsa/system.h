// What holds for the whole runtime.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>

namespace wavetank::hsa {

// Timestamps count nanoseconds, for the system and every agent alike.
constexpr uint64_t kTicksPerSecond = 1'000'000'000;
inline uint64_t ticksAt(std::chrono::steady_clock::time_point time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

constexpr uint16_t kVersionMajor = 1;
constexpr uint16_t kVersionMinor = 1;

// A bit for each that is supported.
std::array<uint8_t, 128> extensionMask();

// Whether the caller is AMD's HIP library, which knows better than the specification what its hardware needs.
bool isBeneathHip();

}  // namespace wavetank::hsa
