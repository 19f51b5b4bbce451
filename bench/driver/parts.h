// The parts of the benchmark.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wavetank::bench {

struct Settings {
  int rounds = 3;
  int repeats = 9;
  std::string engine = "cpu";
  std::vector<std::string> against = {"intel", "pocl", "oclgrind"};
  std::filesystem::path intel;
  std::string set = "kernels";  // or the name of a folder of others
};

// These return whether every runtime got the same results.
bool compareKernels(Settings settings, const std::string& set);
bool compareChecking(const Settings& settings);
bool compareGpus(const Settings& settings);
bool compareThreads(const Settings& settings);
bool compareUnoptimised(Settings settings);
bool compareKernelsWithCuda(const Settings& settings);

void measureLatency(const Settings& settings);
void measurePrograms(const Settings& settings);
void measureCompileTime(const Settings& settings);
void compareLaunchesWithCuda(const Settings& settings);

inline const char* verdict(bool met) { return met ? "met" : "MISSED"; }

}  // namespace wavetank::bench
