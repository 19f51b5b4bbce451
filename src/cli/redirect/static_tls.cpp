#include "cli/redirect/static_tls.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include "cli/redirect/library_file.h"

namespace wavetank::redirect {
namespace {

constexpr std::string_view kVariable = "GLIBC_TUNABLES";
constexpr std::string_view kTunable = "glibc.rtld.optional_static_tls";
constexpr uint64_t kDefaultReserve = 512;
constexpr uint64_t kSlack = 1024;

uint64_t neededSoFar = 0;

bool usesStaticTls(const link_map& library) {
  for (const Elf64_Dyn* entry = library.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_FLAGS) return (entry->d_un.d_val & DF_STATIC_TLS) != 0;
  }
  return false;
}

uint64_t currentReserve(std::string_view tunables) {
  uint64_t reserve = kDefaultReserve;
  while (!tunables.empty()) {
    std::string_view setting = takeField(tunables, ':');
    if (takeField(setting, '=') == kTunable) reserve = takeNumber(setting);
  }
  return reserve;
}

// Returns only if it fails, and the loader then reports the shortage.
void restart(uint64_t reserve, char** arguments, char** environment) {
  Text tunables;
  tunables << kVariable << "=" << kTunable << "=" << reserve;
  for (std::string_view others = findVariable(environment, kVariable); !others.empty();) {
    const std::string_view setting = takeField(others, ':');
    if (!setting.starts_with(kTunable)) tunables << ":" << setting;
  }

  size_t count = 0;
  while (environment[count] != nullptr) ++count;
  const long memory = systemCall(SYS_mmap, 0, static_cast<long>((count + 2) * sizeof(char*)),
                                 PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory < 0) return;
  char** next = reinterpret_cast<char**>(memory);
  *next++ = tunables.data();
  for (; *environment != nullptr; ++environment) {
    std::string_view entry = *environment;
    if (takeField(entry, '=') != kVariable) *next++ = *environment;
  }

  // Executing the link itself would rename the process to "exe".
  std::array<char, 4096> program{};
  if (systemCall(SYS_readlink, word("/proc/self/exe"), word(program.data()), program.size() - 1) <= 0) return;
  // A loader that was run by hand has already consumed its own arguments.
  if (fileName(program.data()).starts_with("ld-linux")) return;
  systemCall(SYS_execve, word(program.data()), word(arguments), memory);
}

}  // namespace

void reserveStaticTls(const link_map& library, char** arguments, char** environment) {
  const bool isProgram = library.l_name[0] == '\0';
  if (isProgram || !usesStaticTls(library)) return;
  neededSoFar += LibraryFile(library.l_name).tlsBytes();
  if (neededSoFar > currentReserve(findVariable(environment, kVariable))) {
    restart(neededSoFar + kSlack, arguments, environment);
  }
}

}  // namespace wavetank::redirect
