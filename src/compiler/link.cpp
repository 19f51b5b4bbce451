#include "compiler/link.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "support/error.h"

namespace wavetank::compiler {
namespace {

// The object comes from LLVM in this very process, so it is well formed.
template <class T>
std::vector<T> readArray(std::string_view file, size_t offset, size_t bytes) {
  std::vector<T> elements(bytes / sizeof(T));
  file.copy(reinterpret_cast<char*>(elements.data()), bytes, offset);
  return elements;
}

}  // namespace

std::string link(std::string_view objectFile) {
  const auto header = readArray<Elf64_Ehdr>(objectFile, 0, sizeof(Elf64_Ehdr))[0];
  const auto sections =
      readArray<Elf64_Shdr>(objectFile, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  std::string image;
  std::vector<size_t> places(sections.size());
  const auto isLoaded = [](const Elf64_Shdr& section) {
    return section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_ALLOC) != 0;
  };
  for (const bool isCode : {true, false}) {
    for (size_t i = 0; i < sections.size(); i++) {
      if (!isLoaded(sections[i]) || ((sections[i].sh_flags & SHF_EXECINSTR) != 0) != isCode) continue;
      const size_t alignment = std::max<size_t>(sections[i].sh_addralign, 1);
      places[i] = (image.size() + alignment - 1) / alignment * alignment;
      image.resize(places[i]);
      image += objectFile.substr(sections[i].sh_offset, sections[i].sh_size);
    }
  }
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_RELA || !isLoaded(sections[section.sh_info])) continue;
    const Elf64_Shdr& table = sections[section.sh_link];
    const auto symbols = readArray<Elf64_Sym>(objectFile, table.sh_offset, table.sh_size);
    for (const Elf64_Rela& relocation :
         readArray<Elf64_Rela>(objectFile, section.sh_offset, section.sh_size)) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx == SHN_UNDEF || ELF64_R_TYPE(relocation.r_info) != R_X86_64_PC32) {
        const std::string_view name = objectFile.substr(sections[table.sh_link].sh_offset + symbol.st_name);
        throw Error(
            fmt::format("internal error: compiled code refers to '{}'", name.substr(0, name.find('\0'))));
      }
      const size_t place = places[section.sh_info] + relocation.r_offset;
      const auto distance =
          static_cast<uint32_t>(places[symbol.st_shndx] + symbol.st_value + relocation.r_addend - place);
      std::memcpy(&image[place], &distance, sizeof distance);
    }
  }
  return image;
}

}  // namespace wavetank::compiler
