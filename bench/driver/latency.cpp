// What a user waits for before any real work: start-up, loading a large library, and a launch.
#include <fmt/core.h>

#include <algorithm>

#include "parts.h"
#include "process.h"

namespace wavetank::bench {
namespace {

constexpr int kRunsPerRound = 3;

Measurement runWithColdCache(const std::string& program) {
  const std::string cache = BENCH_PROGRAMS "/cold-cache";
  std::filesystem::remove_all(cache);
  return measure(
      {{WAVETANK_COMMAND, "run", "--engine", "auto", "--cache-dir", cache, BENCH_PROGRAMS "/" + program},
       {}});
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

}  // namespace

void measureLatency(const Settings& settings) {
  Figure startUp{"one-kernel program, over an empty one", "ms", 50, {}};
  Figure sparseTime{"program with one rocSPARSE call", "ms", 500, {}};
  Figure sparseMemory{"  its peak resident memory", "MB", 300, {}};
  Figure launch{"empty launch and wait", "us", 10, {}};
  const int runs = settings.rounds * kRunsPerRound;
  fmt::print("\nLatency with --engine auto and a cold kernel cache, median of {} runs\n", runs);
  for (int run = 0; run < runs; ++run) {
    const double empty = measure({{BENCH_PROGRAMS "/empty-program"}, {}}).seconds;
    startUp.samples.push_back((runWithColdCache("one-kernel").seconds - empty) * 1e3);
    const Measurement sparse = runWithColdCache("first-sparse-call");
    sparseTime.samples.push_back(sparse.seconds * 1e3);
    sparseMemory.samples.push_back(sparse.peakBytes / 1e6);
    launch.samples.push_back(std::stod(runWithColdCache("empty-launch").output));
  }
  for (Figure* figure : {&startUp, &sparseTime, &sparseMemory, &launch}) figure->print();
}

}  // namespace wavetank::bench
