// `wavetank reduce`: repeats a bundle's crash, looks for ways round it, and shrinks its input.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace wavetank::clc {

struct ReduceRequest {
  std::filesystem::path bundle;
  // In place of the bundle's own.
  std::filesystem::path compiler{};
  std::optional<uint32_t> compilerSeconds{};
  std::optional<uint64_t> compilerMemory{};

  std::vector<std::string> gpus{};          // to try
  std::vector<std::string> judgeCommand{};  // takes a judge's folder and a candidate, and calls `judgeFile`
  uint32_t threads = 1;
  std::function<bool()> keepGoing{};  // once it says no, the work so far is kept
};

// Writes progress to standard error, and results to standard output and into the bundle. Returns false if the
// crash does not happen again. Throws Error.
bool reduce(const ReduceRequest& request);

}  // namespace wavetank::clc
