// The frame of the stress programs. Their usage is: PROGRAM STEPS SEED [overflow|race]
// The last word adds a bug of the host's own, for a sanitizer to find.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

namespace wavetank::test {

inline void commitBug(std::string_view bug) {
  std::vector<int> values(4);
  if (bug == "overflow") std::printf("%d\n", values.data()[bug.size() / 2]);
  if (bug != "race") return;
  const std::jthread first([&] { ++values[0]; });
  const std::jthread second([&] { ++values[0]; });
}

inline void verify(int found, int expected) {
  if (found == expected) return;
  std::fprintf(stderr, "a value is %d, and should be %d\n", found, expected);
  std::_Exit(EXIT_FAILURE);
}

// Gives each of 16 threads a User, and all of them one Shared.
template <class Shared, class User>
int runCrowd(int count, char** arguments) try {
  constexpr uint32_t kThreads = 16;
  if (count < 3) return EXIT_FAILURE;
  const int steps = std::stoi(arguments[1]);
  const uint32_t seed = std::stoul(arguments[2]);
  Shared shared;
  std::vector<std::jthread> threads(kThreads);
  for (uint32_t index = 0; index < kThreads; ++index) {
    threads[index] = std::jthread([&, index] {
      User user(shared, 1 + (seed * kThreads + index) * 7919);
      for (int step = 0; step < steps; ++step) user.step();
      user.finish();
    });
  }
  threads.clear();
  if (count > 3) commitBug(arguments[3]);
  std::puts("right");
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}

}  // namespace wavetank::test
