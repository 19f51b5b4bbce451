// Whole programs, where loading and compiling count. Each checks its own results.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "parts.h"
#include "process.h"

namespace wavetank::bench {
namespace {

struct Program {
  const char* title;
  const char* file;
  int tests = 1;  // each is a process, and gets its number
};

enum class Cache : bool { Cold, Warm };

Measurement run(const Program& program, const char* engine, Cache state) {
  const std::string cache = built("cold-cache");
  if (state == Cache::Cold) std::filesystem::remove_all(cache);
  Measurement total;
  for (int test = 0; test < program.tests; ++test) {
    const Measurement one = measure({{wavetankPath(), "run", "--engine", engine, "--cache-dir", cache,
                                      built(program.file), std::to_string(test)},
                                     {"REPS=1"}});
    total.seconds += one.seconds;
    total.output = one.output;
  }
  return total;
}

void keepLeast(double& least, double sample) { least = std::min(least, sample); }

void compareEngines(const Program& program, int rounds) {
  double interpreted = INFINITY;
  double compiled = INFINITY;
  double warm = INFINITY;
  double automatic = INFINITY;
  for (int round = 0; round < rounds; ++round) {
    // Noise cannot close such a gap.
    if (interpreted <= 3 * compiled) keepLeast(interpreted, run(program, "interp", Cache::Cold).seconds);
    keepLeast(compiled, run(program, "cpu", Cache::Cold).seconds);
    keepLeast(warm, run(program, "auto", Cache::Warm).seconds);
    keepLeast(automatic, run(program, "auto", Cache::Cold).seconds);
  }
  const double ratio = automatic / std::min(interpreted, compiled);
  fmt::print("{:<24}{:9.3f}{:9.3f}{:9.3f}{:9.3f}{:8.2f}x (target 1.5x: {})\n", program.title, interpreted,
             compiled, automatic, warm, ratio, verdict(ratio <= 1.5));
}

void compareWithHost(const Program& program, const Settings& settings) {
  double device = INFINITY;
  double host = INFINITY;
  for (int round = 0; round < settings.rounds; ++round) {
    std::istringstream times(run(program, settings.engine.c_str(), Cache::Warm).output);
    for (double* least : {&device, &host}) {
      double time = INFINITY;
      times >> time;
      keepLeast(*least, time);
    }
  }
  fmt::print("{:<24}{:9.2f} ms; plain C++ on one core {:.2f} ms: {:.2f}x\n", program.title, device, host,
             device / host);
}

}  // namespace

void measurePrograms(const Settings& settings) {
  const Program sort = {"rocPRIM sort", "sort"};
  const Program product = {"rocSPARSE product", "sparse-product"};
  fmt::print("\nSeconds for a whole program with a cold cache, best of {}\n", settings.rounds);
  fmt::print("{:<24}{:>9}{:>9}{:>9}{:>9}  auto over the better engine\n", "", "interp", "cpu", "auto",
             "warm");
  for (const Program& program :
       {sort, product, Program{"the kernels", "kernels-hip"}, Program{"50 short tests", "unit-test", 50},
        Program{"50 short tests at -O0", "unit-test-O0", 50}})
    compareEngines(program, settings.rounds);
  fmt::print("\nOne call, once it is compiled\n");
  for (const Program& program : {sort, product}) compareWithHost(program, settings);
}

void measureCompileTime(const Settings& settings) {
  fmt::print("\nA first launch, best of {}, and that of a kernel ten times as long\n", settings.rounds);
  for (const char* engine : {"interp", "cpu"}) {
    double usual = INFINITY;
    double tenfold = INFINITY;
    for (int round = 0; round < settings.rounds; ++round) {
      keepLeast(usual, std::stod(run({"", "long-kernel-40"}, engine, Cache::Cold).output));
      keepLeast(tenfold, std::stod(run({"", "long-kernel-400"}, engine, Cache::Cold).output));
    }
    fmt::print("{:<8}{:9.1f} ms{:9.1f} ms: {:.1f}x\n", engine, usual, tenfold, tenfold / usual);
  }
}

}  // namespace wavetank::bench
