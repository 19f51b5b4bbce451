#include "runtime/driver_probe.h"

#include <fcntl.h>

#include <array>
#include <cstdio>
#include <string_view>

#include "check/host/imports.h"

namespace wavetank::runtime {
namespace {

int openAsIfDriven(const char* path, int flags, mode_t mode) {
  return ::open(std::string_view(path) == "/dev/kfd" ? "/dev/null" : path, flags, mode);
}

// Up to ROCm 5.6 it asks lsmod.
FILE* runAsIfDriven(const char* command, const char* mode) {
  // NOLINTNEXTLINE(bugprone-command-processor): it stands in for the program's own call
  return ::popen(std::string_view(command).starts_with("lsmod") ? "echo amdgpu" : command, mode);
}

// Later ones read the module's state, through a C++ stream.
FILE* readAsIfDriven(const char* path, const char* mode) {
  if (std::string_view(path) != "/sys/module/amdgpu/initstate") return std::fopen(path, mode);
  FILE* state = std::tmpfile();
  if (state && std::fputs("live\n", state) >= 0) std::fseek(state, 0, SEEK_SET);
  return state;
}

}  // namespace

void answerDriverProbes() {
  const std::array<check::Replacement, 3> replacements{
      {{"open", reinterpret_cast<void*>(openAsIfDriven)},
       {"popen", reinterpret_cast<void*>(runAsIfDriven)},
       {"fopen64", reinterpret_cast<void*>(readAsIfDriven)}}};
  check::Imports(replacements).replace();
}

}  // namespace wavetank::runtime
