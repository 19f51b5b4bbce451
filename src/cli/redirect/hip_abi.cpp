#include "cli/redirect/hip_abi.h"

#include <sys/syscall.h>

#include "cli/redirect/library_file.h"

namespace wavetank::redirect {
namespace {

// The loader's cache is not read. These are the folders through which an installed ROCm gets into it.
constexpr std::string_view kUsualFolders =
    "/opt/rocm/lib:/usr/local/lib:/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib";

unsigned abiInFolders(std::string_view folders, std::string_view origin, std::string_view name) {
  while (!folders.empty()) {
    std::string_view folder = takeField(folders, ':');
    Text path;
    for (const std::string_view variable : {"$ORIGIN", "${ORIGIN}"}) {
      if (!folder.starts_with(variable)) continue;
      folder.remove_prefix(variable.size());
      path << origin;
    }
    path << folder << "/" << name;
    if (const unsigned abi = abiOfFile(path.data())) return abi;
  }
  return 0;
}

unsigned abiBySearchPathOf(const link_map& object, Elf64_Sxword tag, std::string_view name) {
  std::array<char, 4096> program{};
  systemCall(SYS_readlink, word("/proc/self/exe"), word(program.data()), program.size() - 1);
  const char* path = object.l_name[0] != '\0' ? object.l_name : program.data();
  std::string_view origin = path;
  origin.remove_suffix(fileName(origin).size());
  Text folders;
  LibraryFile(path).getString(tag, folders);
  return abiInFolders(folders.data(), origin, name);
}

}  // namespace

bool isHip(std::string_view path) { return isLibrary(path, "libamdhip64"); }

bool isHiprtc(std::string_view path) {
  return isLibrary(path, "libhiprtc") && !isLibrary(path, "libhiprtc-builtins");
}

unsigned abiInName(std::string_view path) {
  std::string_view name = fileName(path);
  takeField(name, '.');
  takeField(name, '.');
  return takeNumber(name);
}

unsigned abiOfFile(const char* path) {
  Text soname;
  LibraryFile(path).getString(DT_SONAME, soname);
  return abiInName(soname.data());
}

unsigned abiOfInstalled(std::string_view name, const link_map& requester, char** environment) {
  const link_map* program = &requester;
  while (program->l_prev != nullptr) program = program->l_prev;
  unsigned abi = abiBySearchPathOf(requester, DT_RPATH, name);
  if (abi == 0) abi = abiBySearchPathOf(*program, DT_RPATH, name);
  if (abi == 0) abi = abiInFolders(findVariable(environment, "LD_LIBRARY_PATH"), {}, name);
  if (abi == 0) abi = abiBySearchPathOf(requester, DT_RUNPATH, name);
  return abi != 0 ? abi : abiInFolders(kUsualFolders, {}, name);
}

}  // namespace wavetank::redirect
