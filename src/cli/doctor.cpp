#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include "clc/isolation/toolchain.h"
#include "cli/commands.h"
#include "cli/redirect/names.h"
#include "cuda/driver.h"
#include "engine/engine.h"
#include "isa/source_lines.h"
#include "lift/lift.h"
#include "support/error.h"
#include "support/files.h"
#include "support/options.h"

namespace wavetank::cli {
namespace {

namespace fs = std::filesystem;

struct Finding {
  bool found;
  std::string detail;
};

void print(std::string_view subject, const Finding& finding) {
  fmt::print("{:<8} {:<13} {}\n", finding.found ? "ok" : "missing", subject, finding.detail);
}

Finding findFile(const fs::path& path, int mode) {
  if (::access(path.c_str(), mode) == 0) return {true, path};
  return {false, fmt::format("{}; install wavetank again, or in a checkout run ./dev build", path.string())};
}

// Loading it shows whether its own dependencies are there too.
Finding findLibrary(const fs::path& path) {
  if (dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr) return {true, path};
  return {false, dlerror()};
}

Finding findCpuEngine() {
  const std::string extension = engine::hostVectorExtension();
  if (extension.empty())
    return {false, "this CPU has neither AVX2 nor AVX-512, so kernels are only interpreted"};
  Finding compiler = findFile(libraryFolder() / kCompilerFile, X_OK);
  if (compiler.found) compiler.detail = fmt::format("{} code from {}", extension, compiler.detail);
  return compiler;
}

Finding findNvidiaEngine() {
  try {
    const cuda::Driver driver = cuda::Driver::open();
    return {true, cuda::describe(driver, cuda::findCard(driver))};
  } catch (const Error& error) {
    return {false, error.what()};
  }
}

Finding findCache(const fs::path& folder) {
  if (folder.empty()) return {false, "neither XDG_CACHE_HOME nor HOME is set; pass --cache-dir"};
  fs::path existing = folder;
  while (::access(existing.c_str(), F_OK) != 0 && existing.has_relative_path())
    existing = existing.parent_path();
  if (fs::is_directory(existing) && ::access(existing.c_str(), W_OK) == 0) return {true, folder};
  return {false, fmt::format("cannot write to {}, so every run compiles afresh", folder.string())};
}

Finding findTool(std::string_view name, std::string_view purpose) {
  const fs::path path = findExecutable(name);
  if (!path.empty()) return {true, path};
  return {false, fmt::format("needed only to {}: apt install {}", purpose, name)};
}

Finding findClang(const Options& options) {
  try {
    const clc::Toolchain found =
        clc::findToolchain(options.compiler, {options.compilerSeconds, options.compilerMemory});
    return {true, fmt::format("{}, with {}", found.description(), found.libraries.string())};
  } catch (const Error& error) {
    return {false, fmt::format("needed only for OpenCL and hiprtc; {}", error.what())};
  }
}

Finding findSourceLines() {
  if (isa::canReadSourceLines()) return {true, "libdw.so.1"};
  return {false, "needed to name the line of a fault: apt install libdw1"};
}

}  // namespace

int doctor() {
  const Options options = Options::fromEnvironment();
  const fs::path folder = libraryFolder();
  const Finding redirector = findFile(folder / kRedirectorFile, R_OK);
  const Finding core = findLibrary(folder / kCoreLibraryFile);
  const Finding openCl = findLibrary(folder / kOpenClLibraryFile);

  fmt::print("wavetank {}, for {}\n", WAVETANK_VERSION, fmt::join(lift::supportedGpus(), ", "));
  print("core", core);
  bool hasHip = true;
  for (unsigned abi = kFirstHipAbi; abi <= kLastHipAbi; ++abi) {
    const Finding hip = findLibrary(folder / fmt::format("{}{}", kHipLibraryStem, abi));
    print(fmt::format("HIP {}", abi), hip);
    hasHip &= hip.found;
  }
  print("OpenCL 1.2", openCl);
  const Finding hsa = findLibrary(folder / kHsaLibraryFile);
  print("HSA", hsa);
  print("redirector", redirector);
  print("interp engine",
        {core.found, fmt::format("{} thread{}", options.threads, options.threads == 1 ? "" : "s")});
  print("cpu engine", findCpuEngine());
  print("nvidia engine", findNvidiaEngine());
  print("cache", findCache(options.cacheDir));
  print("source lines", findSourceLines());
  print("hipcc", findTool("hipcc", "build programs"));
  print("clang", findClang(options));
  print("C-Vise", findTool("cvise", "shrink compiler crashes"));
  return redirector.found && core.found && hasHip && openCl.found && hsa.found ? 0 : 1;
}

}  // namespace wavetank::cli
