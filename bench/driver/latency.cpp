// What a user waits for before any real work: start-up, loading a large library, and a launch.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "parts.h"
#include "process.h"

namespace wavetank::bench {
namespace {

constexpr int kRunsPerRound = 3;

Measurement runWithColdCache(const std::string& program) {
  const std::string cache = built("cold-cache");
  std::filesystem::remove_all(cache);
  return measure({{wavetankPath(), "run", "--engine", "auto", "--cache-dir", cache, built(program)}, {}});
}

struct Figure {
  const char* name;
  const char* unit;
  double target;
  std::vector<double> samples;

  void print() {
    std::ranges::sort(samples);
    const double median = samples[samples.size() / 2];
    fmt::print("{:<42}{:8.1f} {}  ({:.1f} to {:.1f}; target {} {}: {})\n", name, median, unit,
               samples.front(), samples.back(), target, unit, verdict(median < target));
  }
};

// The best of the microseconds that empty_launch.hip prints.
struct LaunchCosts {
  double waited = INFINITY;
  double queued = INFINITY;

  void sample(const Command& command) {
    const std::string output = measure(command).output;
    size_t end = 0;
    waited = std::min(waited, std::stod(output, &end));
    queued = std::min(queued, std::stod(output.substr(end)));
  }
};

}  // namespace

void compareLaunchesWithCuda(const Settings& settings) {
  LaunchCosts own;
  LaunchCosts cuda;
  fmt::print("\nAn empty kernel with --engine {}, best of {} runs\n", settings.engine, settings.rounds);
  for (int round = 0; round < settings.rounds; ++round) {
    own.sample({{wavetankPath(), "run", "--engine", settings.engine, built("empty-launch")}, {}});
    cuda.sample({{built("empty-launch-cuda")}, {}});
  }
  const auto print = [](const char* name, double cost, double native) {
    fmt::print("{:<16}{:8.2f} us, cuda {:.2f} us: {:.2f}x (target 2x: {})\n", name, cost, native,
               cost / native, verdict(cost <= 2 * native));
  };
  print("launch", own.queued, cuda.queued);
  print("launch and wait", own.waited, cuda.waited);
}

void measureLatency(const Settings& settings) {
  Figure startUp{"one-kernel program, over an empty one", "ms", 50, {}};
  Figure sparseTime{"program with one rocSPARSE call", "ms", 500, {}};
  Figure sparseMemory{"  its peak resident memory", "MB", 300, {}};
  Figure launch{"empty launch and wait", "us", 10, {}};
  const int runs = settings.rounds * kRunsPerRound;
  fmt::print("\nLatency with --engine auto and a cold kernel cache, median of {} runs\n", runs);
  for (int run = 0; run < runs; ++run) {
    const double empty = measure({{built("empty-program")}, {}}).seconds;
    startUp.samples.push_back((runWithColdCache("one-kernel").seconds - empty) * 1e3);
    const Measurement sparse = runWithColdCache("first-sparse-call");
    sparseTime.samples.push_back(sparse.seconds * 1e3);
    sparseMemory.samples.push_back(sparse.peakBytes / 1e6);
    launch.samples.push_back(std::stod(runWithColdCache("empty-launch").output));
  }
  for (Figure* figure : {&startUp, &sparseTime, &sparseMemory, &launch}) figure->print();
}

}  // namespace wavetank::bench
