#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <fstream>

#include "parts.h"
#include "support/cpus.h"
#include "support/error.h"

namespace {

std::string cpuModel() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown CPU";
}

}  // namespace

int main(int argc, char** argv) try {
  wavetank::bench::Settings settings;
  std::string part;
  CLI::App app("Measures wavetank. Fails if results differ, but not if a target is missed.", "./dev bench");
  app.option_defaults()->always_capture_default();
  app.add_option("PART", part, "Run only this part. Those against CUDA are for run-on-gpu")
      ->check(CLI::IsMember({"kernels", "shapes", "untuned", "check", "latency", "programs", "compile",
                             "threads", "unoptimised", "gpus", "cuda", "cuda-kernels", "cuda-launch"}));
  app.add_option("--rounds", settings.rounds, "Turns that each runtime takes")->check(CLI::Range(1, 1000));
  app.add_option("--repeats", settings.repeats, "Runs of each kernel in a turn")->check(CLI::Range(1, 1000));
  app.add_option("--engine", settings.engine, "The engine for the kernels");
  app.add_option("--against", settings.against, "The OpenCL runtimes to compare with")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"intel", "pocl", "opencl", "oclgrind", "none"}));
  app.add_option("--intel", settings.intel, "The conda environment that holds intel-opencl-rt")->take_last();
  app.footer(
      "Intel's runtime is looked for in $INTEL_OPENCL, or else .cache/intel-opencl; then in $CONDA_PREFIX.\n"
      "./dev bench --install-intel installs it with micromamba.");
  CLI11_PARSE(app, argc, argv);

  fmt::print("{}, {} CPUs\n", cpuModel(), wavetank::usableCpus());
  const auto wants = [&](const char* name) { return part.empty() || part == name; };
  bool agree = true;
  for (const char* set : {"kernels", "shapes", "untuned"})
    if (wants(set)) agree = wavetank::bench::compareKernels(settings, set) && agree;
  if (wants("check")) agree = wavetank::bench::compareChecking(settings) && agree;
  if (wants("latency")) wavetank::bench::measureLatency(settings);
  if (wants("programs")) wavetank::bench::measurePrograms(settings);
  if (wants("compile")) wavetank::bench::measureCompileTime(settings);
  if (wants("threads")) agree = wavetank::bench::compareThreads(settings) && agree;
  if (wants("unoptimised")) agree = wavetank::bench::compareUnoptimised(settings) && agree;
  if (part == "gpus") agree = wavetank::bench::compareGpus(settings);
  if (part == "cuda" || part == "cuda-launch") wavetank::bench::compareLaunchesWithCuda(settings);
  if (part == "cuda" || part == "cuda-kernels") agree = wavetank::bench::compareKernelsWithCuda(settings);
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  wavetank::fatal(error.what());
}
