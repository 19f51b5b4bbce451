#include "cli/redirect/hip_abi.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "cli/redirect/freestanding.h"

namespace wavetank::redirect {
namespace {

// The loader's cache is not read. These are the folders through which an installed ROCm gets into it.
constexpr std::string_view kUsualFolders =
    "/opt/rocm/lib:/usr/local/lib:/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib";

// A library on disk. What cannot be read is zeros.
class LibraryFile {
 public:
  explicit LibraryFile(const char* path)
      : file_(systemCall(SYS_open, word(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}
  ~LibraryFile() { systemCall(SYS_close, file_); }
  LibraryFile(const LibraryFile&) = delete;
  LibraryFile& operator=(const LibraryFile&) = delete;

  template <class T>
  T read(uint64_t offset) const {
    T value{};
    systemCall(SYS_pread64, file_, word(&value), sizeof value, static_cast<long>(offset));
    return value;
  }

  template <class Predicate>
  Elf64_Phdr findSegment(const Predicate& matches) const {
    const auto header = read<Elf64_Ehdr>(0);
    for (size_t i = 0; i < header.e_phnum; ++i) {
      const auto segment = read<Elf64_Phdr>(header.e_phoff + i * sizeof(Elf64_Phdr));
      if (matches(segment)) return segment;
    }
    return {};
  }

  // The value of an entry of the dynamic section, or 0.
  uint64_t dynamic(Elf64_Sxword tag) const {
    const Elf64_Phdr table =
        findSegment([](const Elf64_Phdr& segment) { return segment.p_type == PT_DYNAMIC; });
    for (uint64_t at = 0; at < table.p_filesz; at += sizeof(Elf64_Dyn)) {
      const auto entry = read<Elf64_Dyn>(table.p_offset + at);
      if (entry.d_tag == DT_NULL) break;
      if (entry.d_tag == tag) return entry.d_un.d_val;
    }
    return 0;
  }

  // The string that such an entry names, or an empty one.
  void getString(Elf64_Sxword tag, Text& text) const {
    const uint64_t index = dynamic(tag);
    if (index == 0) return;
    const uint64_t address = dynamic(DT_STRTAB) + index;
    const Elf64_Phdr holder = findSegment([&](const Elf64_Phdr& segment) {
      return segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz;
    });
    auto characters = read<std::array<char, 4096>>(holder.p_offset + (address - holder.p_vaddr));
    characters.back() = '\0';
    text << characters.data();
  }

 private:
  const long file_;
};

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
