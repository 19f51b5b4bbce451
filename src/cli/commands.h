// The subcommands. Each returns the exit status, and throws Error for status 125.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace wavetank::cli {

// lib/wavetank, found from the command's own path.
std::filesystem::path libraryFolder();

// For `run` and `check`. Becomes the program, unless there are findings to collect. `command` is followed by
// a null pointer, as the end of argv is. The options are already in the environment.
int run(std::span<char*> command, bool check);

struct ReportRequest {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;  // none to print text
};
int mergeReports(const ReportRequest& request);

struct InspectRequest {
  std::filesystem::path file;
  bool json = false;
  std::string emit;    // "asm", "ir", "ptx" or empty
  std::string gpu;     // only its code
  std::string kernel;  // only kernels whose names hold this
};
int inspect(const InspectRequest& request);

struct ReduceRequest {
  std::filesystem::path bundle;
  std::map<std::string, std::string> options;  // those of a run that apply, by name
  uint32_t seconds = UINT32_MAX;
  std::filesystem::path judge;  // set when a reducer calls back, and then `bundle` is its candidate
};
int reduce(const ReduceRequest& request);

int doctor();

}  // namespace wavetank::cli
