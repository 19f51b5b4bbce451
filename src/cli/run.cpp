#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "cli/commands.h"
#include "cli/redirect/names.h"
#include "isa/elf_file.h"
#include "lift/lift.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "support/options.h"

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
  for (const std::string_view file : {kRedirectorFile, kHipLibraryFile}) {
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

}  // namespace

std::filesystem::path libraryFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/wavetank";
}

int run(std::span<char*> command) {
  if (command.empty()) throw Error("no program to run; usage: wavetank run [OPTIONS] [--] PROGRAM [ARGS...]");
  checkGpu(Options::fromEnvironment().gpu);
  installRedirector();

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

}  // namespace wavetank::cli
