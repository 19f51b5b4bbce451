// Runs the same kernels under wavetank and under OpenCL CPU runtimes, and compares times and results.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <span>
#include <sstream>

#include "parts.h"
#include "process.h"
#include "support/error.h"

namespace wavetank::bench {
namespace {

namespace fs = std::filesystem;

// A line that harness.h prints.
struct Result {
  std::string kernel;
  double milliseconds = 0;
  double checksum = 0;
  double fingerprint = 0;
};
using Round = std::vector<Result>;

struct Runtime {
  std::string name;
  Command command;
  std::vector<Round> rounds;

  double best(size_t kernel) const {
    double milliseconds = INFINITY;
    for (const Round& round : rounds) milliseconds = std::min(milliseconds, round.at(kernel).milliseconds);
    return milliseconds;
  }
};

Command openClCommand(const fs::path& driver) {
  return {{BENCH_PROGRAMS "/kernels-opencl", BENCH_SOURCES "/dialect.h", BENCH_SOURCES "/kernels.h"},
          {"OCL_ICD_VENDORS=" + driver.string()}};
}

std::optional<Command> findIntel(const Settings& settings) {
  const char* active = std::getenv("CONDA_PREFIX");
  for (const fs::path& prefix : {settings.intel, fs::path(active != nullptr ? active : "")}) {
    const fs::path driver = prefix / "lib/intel-ocl-cpu/libintelocl.so";
    if (prefix.empty() || !exists(driver)) continue;
    Command command = openClCommand(absolute(driver));
    // It needs its own, newer C++ library.
    command.environment.push_back("LD_LIBRARY_PATH=" + absolute(prefix / "lib").string());
    return command;
  }
  return std::nullopt;
}

std::optional<Command> findPocl() {
  const fs::path driver = "/etc/OpenCL/vendors/pocl.icd";
  return exists(driver) ? std::optional(openClCommand(driver)) : std::nullopt;
}

// wavetank comes first.
std::vector<Runtime> findRuntimes(const Settings& settings) {
  const std::string cache = BENCH_PROGRAMS "/cache";
  const std::string program = BENCH_PROGRAMS "/kernels-hip";
  const Command own{{WAVETANK_COMMAND, "run", "--engine", settings.engine, "--cache-dir", cache, program},
                    {}};
  std::vector<Runtime> runtimes = {{"wavetank", own, {}}};
  for (const std::string& name : settings.against) {
    if (name == "none") continue;
    if (const auto command = name == "intel" ? findIntel(settings) : findPocl()) {
      runtimes.push_back({name, *command, {}});
    } else {
      fmt::print("{} is not installed, so it is left out; see ./dev bench --help\n", name);
    }
  }
  return runtimes;
}

Round runOnce(const Runtime& runtime, int repeats) {
  Command command = runtime.command;
  command.environment.push_back(fmt::format("REPS={}", repeats));
  std::istringstream words(measure(command).output);
  Round round;
  std::string kernel;
  std::string time;
  std::string checksum;
  std::string fingerprint;
  // Streams cannot read the "nan" of a wrong result.
  while (words >> kernel >> time >> checksum >> fingerprint) {
    round.push_back({kernel, std::stod(time), std::stod(checksum), std::stod(fingerprint)});
  }
  if (round.empty()) throw Error(runtime.name + " printed no results");
  return round;
}

// The tolerances are those stated in harness.h.
bool agree(const Result& a, const Result& b) {
  return a.kernel == b.kernel && std::abs(a.checksum - b.checksum) <= 1e-4 * std::abs(b.checksum) &&
         std::abs(a.fingerprint - b.fingerprint) <= (a.kernel == "mandelbrot" ? 0.1 : 1e-3);
}

// Every round of wavetank's is compared with each other runtime. Returns the first difference.
std::string findDifference(const Runtime& own, std::span<const Runtime> others, size_t kernel) {
  for (const Runtime& other : others) {
    const Result& expected = other.rounds.front().at(kernel);
    for (const Round& round : own.rounds) {
      const Result& actual = round.at(kernel);
      if (agree(actual, expected)) continue;
      return fmt::format("DIFFER: checksum {} and fingerprint {}, but {} has {} and {}", actual.checksum,
                         actual.fingerprint, other.name, expected.checksum, expected.fingerprint);
    }
  }
  return "";
}

bool printTable(const Runtime& own, std::span<const Runtime> others) {
  fmt::print("{:<11}{:>12}", "kernel", "wavetank ms");
  for (const Runtime& other : others) fmt::print("{:>12}{:>8}", other.name + " ms", "ratio");
  fmt::print("  results\n");
  bool allAgree = true;
  for (size_t kernel = 0; kernel < own.rounds.front().size(); ++kernel) {
    fmt::print("{:<11}{:12.2f}", own.rounds.front()[kernel].kernel, own.best(kernel));
    for (const Runtime& other : others)
      fmt::print("{:12.2f}{:8.2f}", other.best(kernel), own.best(kernel) / other.best(kernel));
    const std::string difference = findDifference(own, others, kernel);
    const char* otherwise = others.empty() ? "not compared" : "agree";
    fmt::print("  {}\n", difference.empty() ? otherwise : difference);
    allAgree = allAgree && difference.empty();
  }
  return allAgree;
}

void printSummary(const Runtime& own, const Runtime& other) {
  const size_t count = own.rounds.front().size();
  double geomean = 1;
  double worst = 0;
  for (size_t kernel = 0; kernel < count; ++kernel) {
    const double ratio = own.best(kernel) / other.best(kernel);
    geomean *= std::pow(ratio, 1.0 / count);
    worst = std::max(worst, ratio);
  }
  fmt::print("against {}: geomean {:.2f}x, worst {:.2f}x", other.name, geomean, worst);
  if (other.name == "intel") fmt::print(" (targets 1.0x and 3x: {})", verdict(geomean <= 1 && worst <= 3));
  fmt::print("\n");
}

}  // namespace

bool compareKernels(const Settings& settings) {
  std::vector<Runtime> runtimes = findRuntimes(settings);
  fmt::print("\nKernels with --engine {}, best of {} x {} runs\n", settings.engine, settings.rounds,
             settings.repeats);
  // Taking turns spreads the machine's changing load evenly over the runtimes.
  for (int round = 0; round < settings.rounds; ++round) {
    for (Runtime& runtime : runtimes) runtime.rounds.push_back(runOnce(runtime, settings.repeats));
  }
  const auto others = std::span(runtimes).subspan(1);
  const bool allAgree = printTable(runtimes.front(), others);
  for (const Runtime& other : others) printSummary(runtimes.front(), other);
  return allAgree;
}

}  // namespace wavetank::bench
