// The subcommands. Each returns the exit status, and throws Error for status 125.
#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace wavetank::cli {

// lib/wavetank, found from the command's own path.
std::filesystem::path libraryFolder();

// Becomes the program, so it returns only if that cannot start. `command` is followed by a null pointer,
// as the end of argv is. The options are already in the environment.
int run(std::span<char*> command);

struct InspectRequest {
  std::filesystem::path file;
  bool json = false;
  std::string emit;    // "asm", "ir" or empty
  std::string kernel;  // only kernels whose names hold this
};
int inspect(const InspectRequest& request);

int doctor();

}  // namespace wavetank::cli
