#include "cli/redirect/library_file.h"

#include <fcntl.h>
#include <sys/syscall.h>

namespace wavetank::redirect {

LibraryFile::LibraryFile(const char* path)
    : file_(systemCall(SYS_open, word(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}

LibraryFile::~LibraryFile() { systemCall(SYS_close, file_); }

template <class T>
T LibraryFile::read(uint64_t offset) const {
  T value{};
  systemCall(SYS_pread64, file_, word(&value), sizeof value, static_cast<long>(offset));
  return value;
}

template <class Predicate>
Elf64_Phdr LibraryFile::findSegment(const Predicate& matches) const {
  const auto header = read<Elf64_Ehdr>(0);
  // Such as a linker script, which often stands under a library's name.
  if (std::string_view(reinterpret_cast<const char*>(header.e_ident), SELFMAG) != ELFMAG) return {};
  for (size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = read<Elf64_Phdr>(header.e_phoff + i * sizeof(Elf64_Phdr));
    if (matches(segment)) return segment;
  }
  return {};
}

// The value of an entry of the dynamic section, or 0.
uint64_t LibraryFile::dynamic(Elf64_Sxword tag) const {
  const Elf64_Phdr table =
      findSegment([](const Elf64_Phdr& segment) { return segment.p_type == PT_DYNAMIC; });
  for (uint64_t at = 0; at < table.p_filesz; at += sizeof(Elf64_Dyn)) {
    const auto entry = read<Elf64_Dyn>(table.p_offset + at);
    if (entry.d_tag == DT_NULL) break;
    if (entry.d_tag == tag) return entry.d_un.d_val;
  }
  return 0;
}

void LibraryFile::getString(Elf64_Sxword tag, Text& text) const {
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

uint64_t LibraryFile::tlsBytes() const {
  const Elf64_Phdr tls = findSegment([](const Elf64_Phdr& segment) { return segment.p_type == PT_TLS; });
  return tls.p_memsz + tls.p_align;
}

}  // namespace wavetank::redirect
