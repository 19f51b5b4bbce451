// Where and how a test runs. It is found out at run time, since tests are carried to GPU machines.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string_view>

namespace wavetank::test {

// The test's own folder, tests/<suite> in the build.
inline std::filesystem::path programsFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

inline std::filesystem::path buildFolder() { return programsFolder().parent_path().parent_path(); }

inline bool runsOnCard() {
  const char* engine = std::getenv("WAVETANK_ENGINE");
  return engine != nullptr && std::string_view(engine) == "nvidia";
}

}  // namespace wavetank::test
