#include "clc/reduce/reduce.h"

#include <chrono>
#include <csignal>

#include "clc/reduce/judge.h"
#include "cli/commands.h"
#include "lift/lift.h"
#include "support/cpus.h"
#include "support/options.h"

namespace wavetank::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

// The first asks for an orderly end, and a second ends the process.
void catchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

}  // namespace

int reduce(const ReduceRequest& request) {
  if (!request.judge.empty()) return clc::judgeFile(request.judge, request.bundle) ? 0 : 1;
  Options given;
  given.threads = usableCpus();
  for (const OptionSpec& spec : optionSpecs()) {
    const auto value = request.options.find(std::string(spec.name));
    if (value != request.options.end()) spec.apply(given, value->second, spec.flag());
  }
  clc::ReduceRequest work{
      .bundle = request.bundle,
      .compiler = given.compiler,
      .judgeCommand = {std::filesystem::read_symlink("/proc/self/exe"), "reduce", "--judge"},
      .threads = given.threads};
  if (request.options.contains("compiler-timeout")) work.compilerSeconds = given.compilerSeconds;
  if (request.options.contains("compiler-memory")) work.compilerMemory = given.compilerMemory;
  for (const std::string_view gpu : lift::supportedGpus()) work.gpus.emplace_back(gpu);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(request.seconds);
  work.keepGoing = [&] { return interrupted == 0 && std::chrono::steady_clock::now() < deadline; };
  catchInterrupts();
  return clc::reduce(work) ? 0 : 1;
}

}  // namespace wavetank::cli
