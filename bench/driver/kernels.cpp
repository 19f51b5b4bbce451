// Runs the same kernels under wavetank and under OpenCL CPU runtimes or CUDA, and compares times and results.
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
  double peakBytes = 0;

  double best(size_t kernel) const {
    double milliseconds = INFINITY;
    for (const Round& round : rounds) milliseconds = std::min(milliseconds, round.at(kernel).milliseconds);
    return milliseconds;
  }
};

Command openClCommand(const Settings& settings, const fs::path& driver) {
  const fs::path folder = fs::path(BENCH_SOURCES) / (settings.set == "kernels" ? "" : settings.set);
  return {{built(settings.set + "-opencl"), BENCH_SOURCES "/dialect.h", folder / "kernels.h"},
          {"OCL_ICD_VENDORS=" + driver.string()}};
}

std::optional<Command> findIntel(const Settings& settings) {
  const char* active = std::getenv("CONDA_PREFIX");
  for (const fs::path& prefix : {settings.intel, fs::path(active != nullptr ? active : "")}) {
    const fs::path driver = prefix / "lib/intel-ocl-cpu/libintelocl.so";
    if (prefix.empty() || !exists(driver)) continue;
    Command command = openClCommand(settings, absolute(driver));
    // It needs its own, newer C++ library.
    command.environment.push_back("LD_LIBRARY_PATH=" + absolute(prefix / "lib").string());
    return command;
  }
  return std::nullopt;
}

std::optional<Command> findPocl(const Settings& settings) {
  const fs::path driver = "/etc/OpenCL/vendors/pocl.icd";
  return exists(driver) ? std::optional(openClCommand(settings, driver)) : std::nullopt;
}

Command wavetankCommand(const std::string& verb, const Settings& settings,
                        const std::vector<std::string>& program) {
  const std::string cache = built("cache");
  Command command{{wavetankPath(), verb, "--engine", settings.engine, "--cache-dir", cache}, {}};
  command.arguments.insert(command.arguments.end(), program.begin(), program.end());
  return command;
}

// wavetank comes first.
std::vector<Runtime> findRuntimes(const Settings& settings) {
  std::vector<Runtime> runtimes = {
      {"wavetank", wavetankCommand("run", settings, {built(settings.set + "-hip")}), {}}};
  for (const std::string& name : settings.against) {
    if (name == "none" || name == "oclgrind") continue;
    if (name == "opencl") {
      runtimes.push_back({name, wavetankCommand("run", settings, openClCommand(settings, "").arguments), {}});
    } else if (const auto command = name == "intel" ? findIntel(settings) : findPocl(settings)) {
      runtimes.push_back({name, *command, {}});
    } else {
      fmt::print("{} is not installed, so it is left out; see ./dev bench --help\n", name);
    }
  }
  return runtimes;
}

Round runOnce(Runtime& runtime, int repeats) {
  Command command = runtime.command;
  command.environment.push_back(fmt::format("REPS={}", repeats));
  const Measurement measurement = measure(command);
  runtime.peakBytes = std::max(runtime.peakBytes, measurement.peakBytes);
  std::istringstream words(measurement.output);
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

// Taking turns spreads the machine's changing load evenly over the runtimes.
void takeTurns(std::vector<Runtime>& runtimes, const Settings& settings) {
  for (int round = 0; round < settings.rounds; ++round) {
    for (Runtime& runtime : runtimes) runtime.rounds.push_back(runOnce(runtime, settings.repeats));
  }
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
  fmt::print("{:<11}{:>12}", "kernel", own.name + " ms");
  for (const Runtime& other : others) fmt::print("{:>12}{:>8}", other.name + " ms", "ratio");
  fmt::print("  results\n");
  bool allAgree = true;
  for (size_t kernel = 0; kernel < own.rounds.front().size(); ++kernel) {
    fmt::print("{:<11}{:12.3f}", own.rounds.front()[kernel].kernel, own.best(kernel));
    for (const Runtime& other : others)
      fmt::print("{:12.3f}{:8.2f}", other.best(kernel), own.best(kernel) / other.best(kernel));
    const std::string difference = findDifference(own, others, kernel);
    const char* otherwise = others.empty() ? "not compared" : "agree";
    fmt::print("  {}\n", difference.empty() ? otherwise : difference);
    allAgree = allAgree && difference.empty();
  }
  return allAgree;
}

// The geomean and the worst of the ratios of their times.
std::pair<double, double> compare(const Runtime& own, const Runtime& other) {
  const size_t count = own.rounds.front().size();
  double geomean = 1;
  double worst = 0;
  for (size_t kernel = 0; kernel < count; ++kernel) {
    const double ratio = own.best(kernel) / other.best(kernel);
    geomean *= std::pow(ratio, 1.0 / count);
    worst = std::max(worst, ratio);
  }
  return {geomean, worst};
}

void printSummary(const Runtime& own, const Runtime& other, const Settings& settings) {
  const auto [geomean, worst] = compare(own, other);
  fmt::print("against {}: geomean {:.2f}x, worst {:.2f}x", other.name, geomean, worst);
  if (other.name == "run") fmt::print(" (targets 8x and 20x: {})", verdict(geomean <= 8 && worst <= 20));
  if (other.name == "gfx90a") fmt::print(" (target 1.2x: {})", verdict(geomean <= 1.2));
  if (other.name == "intel" && settings.set != "kernels")
    fmt::print(" (target 1.0x: {})", verdict(geomean <= 1));
  if (other.name == "intel" && settings.set == "kernels")
    fmt::print(" (targets 0.7x and 1.3x: {})", verdict(geomean <= 0.7 && worst <= 1.3));
  if (other.name == "cuda") fmt::print(" (targets 1.15x and 2x: {})", verdict(geomean <= 1.15 && worst <= 2));
  fmt::print("\n");
}

// It runs a few groups and scales the time up, so its results cannot be compared.
void compareWithOclgrind(const Runtime& checked, const Settings& settings) {
  const std::string tool = "/usr/bin/oclgrind";
  if (!fs::exists(tool)) return fmt::print("oclgrind is not installed, so it is left out\n");
  Runtime oclgrind{"oclgrind", openClCommand(settings, ""), {}};
  oclgrind.command.environment = {"SAMPLE=1024"};
  oclgrind.command.arguments.insert(oclgrind.command.arguments.begin(),
                                    {tool, "--data-races", "--uninitialized", "--max-errors", "0"});
  oclgrind.rounds.push_back(runOnce(oclgrind, 1));
  const double geomean = compare(oclgrind, checked).first;
  fmt::print("oclgrind takes {:.0f}x as long (geomean; target 200x: {})\n", geomean, verdict(geomean >= 200));
}

bool compareRuntimes(std::vector<Runtime> runtimes, const Settings& settings) {
  fmt::print("\nKernels with --engine {}, best of {} x {} runs\n", settings.engine, settings.rounds,
             settings.repeats);
  takeTurns(runtimes, settings);
  const auto others = std::span(runtimes).subspan(1);
  const bool allAgree = printTable(runtimes.front(), others);
  for (const Runtime& other : others) printSummary(runtimes.front(), other, settings);
  return allAgree;
}

}  // namespace

bool compareChecking(const Settings& settings) {
  constexpr double kMegabyte = 1e6;
  std::vector<Runtime> runtimes;
  for (const char* verb : {"check", "run"})
    runtimes.push_back({verb, wavetankCommand(verb, settings, {built(settings.set + "-hip")}), {}});
  fmt::print("\nKernels under check, best of {} x {} runs\n", settings.rounds, settings.repeats);
  takeTurns(runtimes, settings);
  const bool allAgree = printTable(runtimes[0], std::span(runtimes).subspan(1));
  printSummary(runtimes[0], runtimes[1], settings);
  fmt::print("peak memory: {:.0f} MB, and {:.0f} MB under run\n", runtimes[0].peakBytes / kMegabyte,
             runtimes[1].peakBytes / kMegabyte);
  for (const char* launches : {"100000", "1000000"}) {
    const Measurement many = measure(wavetankCommand("check", settings, {built("many-launches"), launches}));
    fmt::print("{} launches: {:.1f} s, {:.0f} MB\n", launches, many.seconds, many.peakBytes / kMegabyte);
  }
  if (std::ranges::count(settings.against, "oclgrind") != 0) compareWithOclgrind(runtimes[0], settings);
  return allAgree;
}

bool compareKernels(Settings settings, const std::string& set) {
  settings.set = set;
  return compareRuntimes(findRuntimes(settings), settings);
}

bool compareGpus(const Settings& settings) {
  std::vector<Runtime> runtimes;
  for (const char* gpu : {"gfx942", "gfx90a"})
    runtimes.push_back(
        {gpu, wavetankCommand("run", settings, {"--gpu", gpu, built("kernels-mi300-hip")}), {}});
  return compareRuntimes(runtimes, settings);
}

// One thread comes first, so that the ratio is the gain.
bool compareThreads(const Settings& settings) {
  const auto with = [&](const char* threads) {
    return wavetankCommand("run", settings, {"--threads", threads, built("kernels-hip")});
  };
  return compareRuntimes({{"1 thread", with("1"), {}}, {"2 threads", with("2"), {}}}, settings);
}

bool compareUnoptimised(Settings settings) {
  settings.repeats = 1;
  return compareRuntimes({{"-O0", wavetankCommand("run", settings, {built("kernels-O0-hip")}), {}},
                          {"-O3", wavetankCommand("run", settings, {built("kernels-hip")}), {}}},
                         settings);
}

bool compareKernelsWithCuda(const Settings& settings) {
  return compareRuntimes({{"wavetank", wavetankCommand("run", settings, {built("kernels-large-hip")}), {}},
                          {"cuda", {{built("kernels-large-cuda")}, {}}, {}}},
                         settings);
}

}  // namespace wavetank::bench
