#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "cli/commands.h"
#include "cli/redirect/names.h"
#include "cli/supervise.h"
#include "isa/elf_file.h"
#include "lift/lift.h"
#include "report/files.h"
#include "report/policy.h"
#include "report/session.h"
#include "report/timeline_file.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "support/options.h"
#include "support/text.h"

namespace wavetank::cli {
namespace {

constexpr int kExitCannotExecute = 126;
constexpr int kExitNotFound = 127;
// glibc silently skips a longer entry of LD_AUDIT.
constexpr size_t kMaxAuditorPath = 1023;

void checkGpu(const std::string& gpu) {
  const std::vector<std::string_view> supported = lift::supportedGpus();
  if (gpu.empty() || std::ranges::find(supported, gpu) != supported.end()) return;
  throw Error(
      fmt::format("GPU {} is not supported yet; wavetank can present {}", gpu, fmt::join(supported, ", ")));
}

void installRedirector() {
  const std::filesystem::path folder = libraryFolder();
  for (const std::string_view file : {kRedirectorFile, kCoreLibraryFile}) {
    if (::access((folder / file).c_str(), R_OK) != 0) {
      throw Error(fmt::format("{} is missing; see `wavetank doctor`", (folder / file).string()));
    }
  }
  std::string auditors = folder / kRedirectorFile;
  if (auditors.find(':') != std::string::npos || auditors.size() > kMaxAuditorPath) {
    throw Error(
        fmt::format("the loader cannot use {}: move wavetank to a path with no ':' and under {} bytes",
                    auditors, kMaxAuditorPath));
  }
  // Keep the user's own auditors, but not that of an outer `wavetank run`.
  const char* inherited = std::getenv("LD_AUDIT");
  std::istringstream others(inherited != nullptr ? inherited : "");
  for (std::string other; std::getline(others, other, ':');) {
    if (!other.empty() && !other.ends_with(kRedirectorFile)) auditors += ":" + other;
  }
  ::setenv("LD_AUDIT", auditors.c_str(), 1);
}

// The redirector cannot replace a loader that is linked into the program, so that is shown only one driver.
void hideOtherOpenClDrivers() {
  ::setenv("OCL_ICD_VENDORS", (libraryFolder() / kOpenClVendorsFolder / "").c_str(), 1);
  ::unsetenv("OCL_ICD_FILENAMES");
}

// Why a 64-bit ELF file cannot run, where the system would only give a bus error or hand it to the shell.
std::string findFlaw(const std::filesystem::path& program) {
  std::error_code ignored;
  if (!is_regular_file(program, ignored) || ::access(program.c_str(), R_OK) != 0) return "";
  try {
    const MappedFile file(program);
    if (!isa::asText(file.bytes()).starts_with(ELFMAG "\2")) return "";
    const isa::ElfFile elf(file.bytes());
    elf.extent();
    return elf.header().e_machine == EM_AMDGPU ? "it is a GPU code object, not a program" : "";
  } catch (const Error& error) {
    return error.what();
  }
}

void checkReporting(const Options& options) {
  report::wantedKinds(options);
  if (options.check && options.advise && options.layer == Layer::Hsa)
    throw Error("--advise cannot be used with --layer hsa, where the waits are those of AMD's library");
  std::error_code ignored;
  for (const std::filesystem::path& root : options.sourceRoots) {
    if (!is_directory(root, ignored))
      throw Error(
          fmt::format("bad value '{}' for --source-root: it is not a folder", printable(root.native())));
  }
  for (const std::filesystem::path& pattern : options.reports) {
    const std::filesystem::path name = report::reportName(pattern, rankOfProcess().value_or(0), 0);
    if (pattern.lexically_normal() == options.timeline.lexically_normal())
      throw Error(fmt::format("--report and --timeline both name {}", printable(name.native())));
    for (const std::filesystem::path& baseline : options.baselines) {
      if (equivalent(name, baseline, ignored))
        throw Error(fmt::format("--report would overwrite the baseline {}; give it another name",
                                printable(name.native())));
    }
  }
}

// The program may change its folder before it uses the GPU. Reports are the session's to write, and a command
// beneath this one must not write them too.
void exportPaths(const Options& options) {
  ::unsetenv("WAVETANK_REPORT");
  if (!options.timeline.empty()) ::setenv("WAVETANK_TIMELINE", options.timeline.c_str(), 1);
  for (const auto& [name, paths] : {std::pair("WAVETANK_SUPPRESS", &options.suppressions),
                                    std::pair("WAVETANK_BASELINE", &options.baselines),
                                    std::pair("WAVETANK_SOURCE_ROOT", &options.sourceRoots)}) {
    if (!paths->empty()) ::setenv(name, joinList(*paths).c_str(), 1);
  }
}

// Returns only if the program cannot start.
int execute(std::span<char*> command) {
  const std::string_view program = command.front();
  const bool isPath = program.find('/') != std::string_view::npos;
  std::string problem = isPath ? findFlaw(program) : "";
  int status = kExitCannotExecute;
  if (problem.empty()) {
    ::execvp(command.front(), command.data());
    const int error = errno;
    problem = std::generic_category().message(error);
    if (error == ENOENT) status = kExitNotFound;
    if (error == ENOENT && !isPath && ::access(command.front(), X_OK) == 0) {
      problem = fmt::format("it is not in PATH; did you mean ./{}?", program);
    }
  }
  printMessage(fmt::format("error: cannot run {}: {}", program, problem));
  return status;
}

}  // namespace

std::filesystem::path libraryFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/wavetank";
}

int run(std::span<char*> command, bool check) {
  if (command.empty()) {
    throw Error(fmt::format("no program to run; usage: wavetank {} [OPTIONS] [--] PROGRAM [ARGS...]",
                            check ? "check" : "run"));
  }
  if (check) ::setenv("WAVETANK_CHECK", "1", 1);
  const Options options = Options::fromEnvironment();
  checkGpu(options.gpu);
  checkReporting(options);
  exportPaths(options);
  installRedirector();
  hideOtherOpenClDrivers();

  // Beneath another command, `run` joins that one's session.
  const bool needsSession = (options.check && !report::Session::find(options)) || !options.reports.empty() ||
                            !options.suppressions.empty() || !options.baselines.empty();
  const auto start = [&] {
    if (!options.timeline.empty()) report::TimelineFile::beginRun(options.timeline);
    return execute(command);
  };
  return check || needsSession ? supervise(options, start) : start();
}

}  // namespace wavetank::cli
