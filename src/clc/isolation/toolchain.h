// Which clang builds kernels, and with which device libraries.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clc/isolation/process.h"

namespace wavetank::clc {

struct Toolchain {
  std::filesystem::path path{};       // as it is run: a link's name may decide what the program does
  std::filesystem::path realPath{};   // with links followed
  std::string version{};              // all that --version printed; empty if that failed
  std::filesystem::path libraries{};  // ROCm's bitcode

  int major() const;               // 0 if unknown
  int releaseOfLibraries() const;  // of the LLVM that made them; 0 if unknown
  bool hasLibrary(std::string_view name) const;
  std::string libraryFor(
      std::string_view processor) const;  // the name of the one that tells the others the GPU
  std::string description() const;
  // Changes when the compiler or its libraries are replaced.
  std::string identity() const;
};

// The default is first. Starts no process.
std::vector<std::filesystem::path> installedCompilers();

// Empty if there are none. Starts no process.
std::filesystem::path findDeviceLibraries(const std::filesystem::path& compiler);

// For an empty path, the default. Throws Error with what to install. Safe for many threads.
Toolchain findToolchain(std::filesystem::path compiler, const Limits& limits);

}  // namespace wavetank::clc
