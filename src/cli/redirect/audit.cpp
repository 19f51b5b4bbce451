// Sends every search for AMD's HIP or HSA library, or for OpenCL, to wavetank's. It is an auditor (see
// rtld-audit(7)), because nothing else comes before DT_RPATH and before a dlopen by path.
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/redirect/freestanding.h"
#include "cli/redirect/hip_abi.h"
#include "cli/redirect/names.h"
#include "cli/redirect/static_tls.h"
#include "support/error.h"

namespace wavetank::redirect {
namespace {

char** processArguments = nullptr;
char** processEnvironment = nullptr;
bool startingUp = true;
unsigned hipAbiInUse = 0;
constinit std::array<Text, kLastHipAbi - kFirstHipAbi + 1> hipLibraries;
constinit std::array<Text, kLastHipAbi - kFirstHipAbi + 1> hiprtcLibraries;
constinit Text openClLibrary;
constinit Text hsaLibrary;
bool keepsHip = false;

// glibc passes main's arguments to constructors too.
[[gnu::constructor]] void initialize(int /*count*/, char** arguments, char** environment) {
  processArguments = arguments;
  processEnvironment = environment;
  keepsHip = findVariable(environment, "WAVETANK_LAYER") == "hsa";
  for (std::string_view auditors = findVariable(environment, "LD_AUDIT"); !auditors.empty();) {
    std::string_view path = takeField(auditors, ':');
    if (fileName(path) != kRedirectorFile) continue;
    path.remove_suffix(kRedirectorFile.size());
    for (unsigned abi = kFirstHipAbi; abi <= kLastHipAbi; ++abi) {
      hipLibraries[abi - kFirstHipAbi] << path << kHipLibraryStem << abi;
      hiprtcLibraries[abi - kFirstHipAbi] << path << kHiprtcLibraryStem << abi;
    }
    openClLibrary << path << kOpenClLibraryFile;
    hsaLibrary << path << kHsaLibraryFile;
    return;
  }
}

// Without a version it is that of the library that is named, or is loaded already, or would have been found.
unsigned requestedHipAbi(const char* path, const link_map& requester) {
  unsigned abi = abiInName(path);
  if (abi == 0 && fileName(path) != path) abi = abiOfFile(path);
  if (abi == 0) abi = hipAbiInUse;
  if (abi == 0) abi = abiOfInstalled(fileName(path), requester, processEnvironment);
  return abi != 0 ? abi : kFirstHipAbi;
}

// A loader, AMD's driver, or wavetank's own by its bare name.
bool isOpenCl(std::string_view path) {
  return path == kOpenClLibraryFile || isLibrary(path, "libOpenCL") || isLibrary(path, "libamdocl64");
}

void refuse(std::string_view path, unsigned abi) {
  Text message;
  message << "wavetank: error: the program needs " << fileName(path) << " (HIP " << abi
          << "), which is not supported; build it against HIP " << kFirstHipAbi << " to " << kLastHipAbi
          << "\n";
  systemCall(SYS_write, STDERR_FILENO, word(message.data()), static_cast<long>(message.size()));
  // Later, only the dlopen fails: the program may go on to try an older name.
  if (startingUp) systemCall(SYS_exit_group, kExitFailure);
}

char* hipLibraryFor(const char* path, const link_map& requester) {
  const unsigned abi = requestedHipAbi(path, requester);
  if (abi < kFirstHipAbi || abi > kLastHipAbi) {
    refuse(path, abi);
    return nullptr;
  }
  if (isHiprtc(path)) return hiprtcLibraries[abi - kFirstHipAbi].data();
  hipAbiInUse = abi;
  return hipLibraries[abi - kFirstHipAbi].data();
}

}  // namespace
}  // namespace wavetank::redirect

using namespace wavetank::redirect;

#pragma GCC visibility push(default)

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  if (flag == LA_SER_ORIG && isOpenCl(name)) return openClLibrary.data();
  if (flag == LA_SER_ORIG && isLibrary(name, "libhsa-runtime64")) return hsaLibrary.data();
  if (keepsHip) return const_cast<char*>(name);
  // A cookie that nothing has changed is the object's link map.
  if (flag == LA_SER_ORIG && (isHip(name) || isHiprtc(name)))
    return hipLibraryFor(name, *reinterpret_cast<link_map*>(*cookie));
  return const_cast<char*>(name);
}

unsigned la_objopen(link_map* map, Lmid_t /*lmid*/, uintptr_t* /*cookie*/) {
  if (startingUp) reserveStaticTls(*map, processArguments, processEnvironment);
  return 0;
}

void la_activity(uintptr_t* /*cookie*/, unsigned flag) {
  if (flag == LA_ACT_CONSISTENT) startingUp = false;
}

#pragma GCC visibility pop
