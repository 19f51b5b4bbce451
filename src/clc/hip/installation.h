// The parts of ROCm that building HIP needs: its header for run-time compilation, a clang and device
// libraries.
#pragma once

#include "clc/isolation/toolchain.h"

namespace wavetank::clc::hip {

// AMD keeps it, preprocessed, in libhiprtc-builtins. It declares all that a kernel may use without including.
struct Prelude {
  int release = 0;  // of HIP
  std::string text;
  std::filesystem::path library;
  std::filesystem::path
      includes;  // the same installation's other headers; empty if the compiler has them anyway
};

// That of the release of HIP asked for, or failing that of the nearest. Throws Error with what to install.
Prelude findPrelude(int release);

// Why the toolchain cannot build for that GPU; empty if it can.
std::string whatIsLacking(const Toolchain& toolchain, const std::string& gpu);

// For an empty path, the first of the installed compilers that fits. Throws Error with what to install.
Toolchain chooseToolchain(const std::filesystem::path& compiler, const Limits& limits, int release,
                          const std::string& gpu);

}  // namespace wavetank::clc::hip
