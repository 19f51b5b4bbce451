#include "clc/isolation/steps.h"

#include <fmt/core.h>

#include "clc/isolation/scratch.h"
#include "support/busy_line.h"
#include "support/files.h"

namespace wavetank::clc {

namespace fs = std::filesystem;

std::vector<std::string> Step::allArguments(bool hasOverlay) const {
  std::vector<std::string> all = arguments;
  if (preprocesses && hasOverlay) all.insert(all.end(), {"-ivfsoverlay", kOverlayFile});
  all.insert(all.end(), {"-o", output});
  return all;
}

StepRunner::StepRunner(fs::path compiler, fs::path folder, const Limits& limits, int attempts)
    : compiler_(std::move(compiler)), folder_(std::move(folder)), limits_(limits), attempts_(attempts) {}

std::optional<std::string> StepRunner::run(const Step& step) {
  steps_.push_back(step);
  std::vector<std::string> command = step.allArguments(exists(folder_ / kOverlayFile));
  command.insert(command.begin(), compiler_);
  const BusyLine busy("building a kernel with clang");
  for (int attempt = 1;; ++attempt) {
    // What a crash left half written must not pass for the retry's work.
    remove(folder_ / step.output);
    const Outcome outcome = runIsolated(command, folder_, limits_);
    std::optional<Crash> crash = diagnose(step.name, outcome, limits_);
    if (!crash) return collect(step, outcome);
    crash_ = std::move(crash);
    // To reach a limit again would keep the program waiting for too long.
    endedByCrash_ = crash_->overLimit || attempt >= attempts_;
    if (endedByCrash_) return std::nullopt;
  }
}

void StepRunner::skip(const Step& step, std::string_view log) {
  steps_.push_back(step);
  log_ += log;
}

std::optional<std::string> StepRunner::collect(const Step& step, const Outcome& outcome) {
  log_ += outcome.output;
  if (!outcome.succeeded()) {
    if (outcome.output.empty())
      log_ += fmt::format("error: the compiler's {} failed without a word\n", step.name);
    return std::nullopt;
  }
  if (!exists(folder_ / step.output)) {
    log_ += fmt::format("error: {} wrote no output; is it clang?\n", compiler_.string());
    return std::nullopt;
  }
  std::string contents = readFile(folder_ / step.output, kLargestFile);
  const std::string errors = step.check ? step.check(contents) : "";
  log_ += errors;
  return errors.empty() ? std::optional(std::move(contents)) : std::nullopt;
}

}  // namespace wavetank::clc
