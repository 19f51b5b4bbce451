// Sends every search for AMD's HIP library, or for OpenCL, to wavetank's. It is an auditor (see
// rtld-audit(7)), because nothing else comes before DT_RPATH and before a dlopen by path.
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/redirect/freestanding.h"
#include "cli/redirect/names.h"
#include "cli/redirect/static_tls.h"
#include "support/error.h"

namespace wavetank::redirect {
namespace {

char** processArguments = nullptr;
char** processEnvironment = nullptr;
bool startingUp = true;
constinit Text hipLibrary;
constinit Text openClLibrary;

// glibc passes main's arguments to constructors too.
[[gnu::constructor]] void initialize(int /*count*/, char** arguments, char** environment) {
  processArguments = arguments;
  processEnvironment = environment;
  for (std::string_view auditors = findVariable(environment, "LD_AUDIT"); !auditors.empty();) {
    std::string_view path = takeField(auditors, ':');
    if (fileName(path) != kRedirectorFile) continue;
    path.remove_suffix(kRedirectorFile.size());
    hipLibrary << path << kHipLibraryFile;
    openClLibrary << path << kOpenClLibraryFile;
    return;
  }
}

// The ABI that a name such as libamdhip64.so.5.2.21153 asks for, or empty if that is another library.
std::string_view requestedHipAbi(std::string_view path) {
  std::string_view name = fileName(path);
  std::string_view stem = takeField(name, '.');
  // Python wheels rename what they bundle to libamdhip64-<hash>.so.
  if (takeField(stem, '-') != "libamdhip64" || takeField(name, '.') != "so") return {};
  return name.empty() ? "5" : takeField(name, '.');
}

// A loader, AMD's driver, or wavetank's own by its bare name.
bool isOpenCl(std::string_view path) {
  std::string_view name = fileName(path);
  std::string_view stem = takeField(name, '.');
  const std::string_view library = takeField(stem, '-');
  return path == kOpenClLibraryFile ||
         ((library == "libOpenCL" || library == "libamdocl64") && takeField(name, '.') == "so");
}

void refuse(std::string_view path, std::string_view abi) {
  Text message;
  message << "wavetank: error: the program needs " << fileName(path) << " (HIP " << abi
          << "), which is not supported yet; build it against HIP 5 (" << kHipLibraryFile << ")\n";
  systemCall(SYS_write, STDERR_FILENO, word(message.data()), static_cast<long>(message.size()));
  // Later, only the dlopen fails: the program may go on to try an older name.
  if (startingUp) systemCall(SYS_exit_group, kExitFailure);
}

}  // namespace
}  // namespace wavetank::redirect

using namespace wavetank::redirect;

#pragma GCC visibility push(default)

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned flag) {
  if (flag == LA_SER_ORIG && isOpenCl(name)) return openClLibrary.data();
  const std::string_view abi = flag == LA_SER_ORIG ? requestedHipAbi(name) : std::string_view();
  if (abi.empty()) return const_cast<char*>(name);
  if (abi == "5") return hipLibrary.data();
  refuse(name, abi);
  return nullptr;
}

unsigned la_objopen(link_map* map, Lmid_t /*lmid*/, uintptr_t* /*cookie*/) {
  if (startingUp) reserveStaticTls(*map, processArguments, processEnvironment);
  return 0;
}

void la_activity(uintptr_t* /*cookie*/, unsigned flag) {
  if (flag == LA_ACT_CONSISTENT) startingUp = false;
}

#pragma GCC visibility pop
