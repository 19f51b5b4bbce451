#include "clc/isolation/toolchain.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <mutex>
#include <set>

#include "clc/isolation/scratch.h"
#include "clc/isolation/steps.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wavetank::clc {
namespace {

namespace fs = std::filesystem;

// Debian 12's device libraries were made by this release, and no older one can read them.
constexpr int kOldestClang = 15;
constexpr int kNewestClang = 30;
constexpr uint32_t kVersionSeconds = 20;

fs::path followed(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

std::string stampOf(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return "missing\n";
  return fmt::format("{} {} {} {}.{}\n", file.string(), status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

// The rest of the line that holds `mark`.
std::string_view lineAfter(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  if (at == text.npos) return "";
  text.remove_prefix(at + mark.size());
  return text.substr(0, text.find('\n'));
}

// This sees through a script that runs the real compiler.
fs::path programBehind(const std::string& version) {
  const std::string_view folder = lineAfter(version, "InstalledDir: ");
  if (folder.empty()) return {};
  const std::string_view number = lineAfter(version, "clang version ");
  const fs::path numbered =
      followed(fs::path(folder) / fmt::format("clang-{}", number.substr(0, number.find('.'))));
  return numbered.empty() ? followed(fs::path(folder) / "clang") : numbered;
}

std::string askVersion(const fs::path& compiler, Limits limits) {
  limits.seconds = std::min(limits.seconds, kVersionSeconds);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const Outcome outcome = runIsolated({compiler, "--version"}, temporaryFolder(), limits);
    if (outcome.succeeded()) return validUtf8(outcome.output);
    const std::optional<Crash> crash = diagnose("", outcome, limits);
    if (!crash || crash->overLimit) break;
  }
  return "";
}

std::string versionOf(const fs::path& compiler, const Limits& limits) {
  // Never destroyed, since programs build from static destructors and from threads that outlive `main`.
  static auto& known = *new std::map<std::string, std::string>;
  static std::mutex mutex;
  const std::string stamp = stampOf(compiler);
  std::unique_lock lock(mutex);
  if (const auto found = known.find(stamp); found != known.end()) return found->second;
  lock.unlock();
  std::string version = askVersion(compiler, limits);
  lock.lock();
  // A compiler that failed to answer is asked again next time.
  if (!version.empty()) known.emplace(stamp, version);
  return version;
}

}  // namespace

int Toolchain::major() const {
  const std::string_view number = lineAfter(version, "clang version ");
  int value = 0;
  std::from_chars(number.begin(), number.end(), value);
  return value;
}

// Bitcode begins with its producer, as in "LLVM15.0.7": from byte 16 on, a length and then letters, of 6 bits
// each.
int Toolchain::releaseOfLibraries() const {
  uint64_t bits = 0;
  std::ifstream(libraries / "ockl.bc", std::ios::binary)
      .seekg(16)
      .read(reinterpret_cast<char*>(&bits), sizeof bits);
  const auto letter = [&](int index) {
    return "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[bits >> 6 * (index + 1) & 63];
  };
  const std::string start{letter(0), letter(1), letter(2), letter(3), letter(4), letter(5)};
  int release = 0;
  if (start.starts_with("LLVM")) std::from_chars(start.data() + 4, start.data() + start.size(), release);
  return release;
}

bool Toolchain::hasLibrary(std::string_view name) const {
  return exists(libraries / fmt::format("{}.bc", name));
}

std::string Toolchain::libraryFor(std::string_view processor) const {
  if (!processor.starts_with("gfx")) return "";
  const std::string name = fmt::format("oclc_isa_version_{}", processor.substr(3));
  // Debian 12's know only gfx942's forerunner, which is the same to them.
  return processor == "gfx942" && !hasLibrary(name) ? "oclc_isa_version_940" : name;
}

std::string Toolchain::description() const {
  const std::string name = version.empty() ? "unknown version" : version.substr(0, version.find('\n'));
  const fs::path behind = programBehind(version);
  const bool differs = !behind.empty() && behind != realPath;
  return fmt::format("{} ({}{})", realPath.string(), name, differs ? ", from " + behind.string() : "");
}

std::string Toolchain::identity() const {
  // LD_LIBRARY_PATH can put another libLLVM beneath the same clang.
  std::string text = stampOf(path) + stampOf(programBehind(version)) + version;
  text += environmentValue("LD_LIBRARY_PATH");
  for (const char* library : {"opencl.bc", "ocml.bc", "ockl.bc"}) text += stampOf(libraries / library);
  return text;
}

std::vector<fs::path> installedCompilers() {
  std::vector<std::string> names;
  for (int release = kOldestClang; release <= kNewestClang; ++release) {
    // Run from its own folder, clang picks the linker of the same release.
    names.push_back(fmt::format("/usr/lib/llvm-{}/bin/clang", release));
    names.push_back(fmt::format("clang-{}", release));
  }
  names.insert(names.end(), {"/opt/rocm/llvm/bin/clang", "amdclang"});
  std::vector<fs::path> compilers;
  std::set<fs::path> seen;
  for (const std::string& name : names) {
    const fs::path path = findExecutable(name);
    if (!path.empty() && seen.insert(followed(path)).second) compilers.push_back(path);
  }
  // A bare `clang` may be too old, so it is the last resort.
  if (const fs::path bare = compilers.empty() ? findExecutable("clang") : ""; !bare.empty()) return {bare};
  return compilers;
}

fs::path findDeviceLibraries(const fs::path& compiler) {
  const fs::path prefix = followed(compiler).parent_path().parent_path();
  const std::string_view rocm = environmentValue("ROCM_PATH");
  const std::string release = prefix.filename().string().substr(prefix.filename().string().find('-') + 1);
  // clang's own variables, then the layouts of conda, of ROCm, and of Debian, today and in release 12.
  for (const fs::path& folder :
       {fs::path(environmentValue("HIP_DEVICE_LIB_PATH")),
        rocm.empty() ? "" : fs::path(rocm) / "amdgcn/bitcode", prefix / "lib/amdgcn/bitcode",
        prefix / "amdgcn/bitcode", prefix / "../amdgcn/bitcode", prefix / "../../amdgcn/bitcode",
        prefix / "lib/clang" / release / "amdgcn/bitcode",
        fs::path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"), fs::path("/opt/rocm/amdgcn/bitcode")}) {
    std::error_code ignored;
    if (!folder.empty() && exists(folder / "ocml.bc", ignored)) return followed(folder);
  }
  return {};
}

Toolchain findToolchain(fs::path compiler, const Limits& limits) {
  if (compiler.empty()) {
    const std::vector<fs::path> installed = installedCompilers();
    if (installed.empty()) throw Error("no clang was found: apt install clang-15 lld-15, or pass --compiler");
    compiler = installed.front();
  }
  Toolchain toolchain{compiler, followed(compiler), versionOf(compiler, limits)};
  const fs::path behind = programBehind(toolchain.version);
  toolchain.libraries = findDeviceLibraries(behind.empty() ? compiler : behind);
  if (toolchain.libraries.empty())
    throw Error(
        "ROCm's device libraries were not found: apt install rocm-device-libs, or set HIP_DEVICE_LIB_PATH");
  return toolchain;
}

}  // namespace wavetank::clc
