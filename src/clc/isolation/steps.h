// Runs the steps of one build, each a command of the compiler, and retries those that crash.
#pragma once

#include <functional>
#include <optional>

#include "clc/isolation/crash.h"

namespace wavetank::clc {

// A compiler that crashes one time in ten then fails one step in 100,000.
constexpr int kAttempts = 5;

// In a bundle's folder, this maps the paths of included files to their copies.
constexpr const char* kOverlayFile = "overlay.yaml";

struct Step {
  std::string name;                    // "front end"
  std::vector<std::string> arguments;  // without the compiler; files are relative to the build's folder
  std::string output;                  // the file that it makes
  bool preprocesses = false;
  // Given that file's contents, returns errors for the log if the build must stop.
  std::function<std::string(std::string_view)> check{};

  // With the output, and the overlay if there is one.
  std::vector<std::string> allArguments(bool hasOverlay) const;
};

class StepRunner {
 public:
  StepRunner(std::filesystem::path compiler, std::filesystem::path folder, const Limits& limits,
             int attempts);

  // The step's output, if it succeeded. Throws Error if the compiler cannot be started.
  std::optional<std::string> run(const Step& step);

  // For a step whose result was in the cache.
  void skip(const Step& step, std::string_view log);

  const std::filesystem::path& folder() const { return folder_; }
  const std::vector<Step>& steps() const { return steps_; }
  const std::string& log() const { return log_; }  // without the output of attempts that crashed

  // The one that ended the build, or else the last that a retry got past.
  const std::optional<Crash>& crash() const { return crash_; }
  bool endedByCrash() const { return endedByCrash_; }

 private:
  std::optional<std::string> collect(const Step& step, const Outcome& outcome);

  std::filesystem::path compiler_;
  std::filesystem::path folder_;
  Limits limits_;
  int attempts_;
  std::vector<Step> steps_;
  std::string log_;
  std::optional<Crash> crash_;
  bool endedByCrash_ = false;
};

}  // namespace wavetank::clc
