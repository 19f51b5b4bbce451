#include "isa/elf_file.h"

#include <algorithm>

namespace wavetank::isa {
namespace {

constexpr size_t kMaxNeededLibraries = 4096;
constexpr size_t kMaxSonameLength = 4096;

}  // namespace

ElfFile::ElfFile(Bytes file) : file_(file) {
  if (!hasMagic(file)) throw Error("not an ELF file");
  header_ = readAt<Elf64_Ehdr>(file, 0, "the ELF header");
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw Error("not a 64-bit little-endian ELF file");
  }
  if ((header_.e_phnum != 0 && header_.e_phentsize != sizeof(Elf64_Phdr)) ||
      (header_.e_shoff != 0 && header_.e_shentsize != sizeof(Elf64_Shdr))) {
    throwDamaged("the ELF header gives a wrong size for its tables' entries");
  }
  segments_ = readTable<Elf64_Phdr>(header_.e_phoff, header_.e_phnum, "the segment table");
  if (header_.e_shoff == 0) return;
  // A count too large for the header is kept in the first section.
  const auto first = readAt<Elf64_Shdr>(file, header_.e_shoff, "the section table");
  const uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : first.sh_size;
  sections_ = readTable<Elf64_Shdr>(header_.e_shoff, count, "the section table");
}

const Elf64_Shdr& ElfFile::linkedSection(const Elf64_Shdr& section) const {
  if (section.sh_link >= sections_.size()) throwDamaged("a section refers to one that does not exist");
  return sections_[section.sh_link];
}

const Elf64_Shdr* ElfFile::findSection(std::string_view name) const {
  if (sections_.empty()) return nullptr;
  const uint32_t index = header_.e_shstrndx == SHN_XINDEX ? sections_.front().sh_link : header_.e_shstrndx;
  if (index >= sections_.size()) throwDamaged("the table of section names does not exist");
  const std::string_view names = asText(contents(sections_[index]));
  const std::string terminated = std::string(name) + '\0';
  const auto found = std::ranges::find_if(sections_, [&](const Elf64_Shdr& section) {
    return section.sh_name < names.size() && names.substr(section.sh_name).starts_with(terminated);
  });
  return found != sections_.end() ? &*found : nullptr;
}

Bytes ElfFile::contents(const Elf64_Shdr& section) const {
  if (section.sh_type == SHT_NOBITS || section.sh_type == SHT_NULL) return {};
  return slice(file_, section.sh_offset, section.sh_size, "a section");
}

Bytes ElfFile::contents(const Elf64_Phdr& segment) const {
  if (segment.p_filesz == 0) return {};
  return slice(file_, segment.p_offset, segment.p_filesz, "a segment");
}

std::string_view ElfFile::stringAt(const Elf64_Shdr& table, uint64_t offset) const {
  const std::string_view strings = asText(contents(table));
  const size_t end = strings.find('\0', offset);
  if (end == std::string_view::npos) throwDamaged("a name is out of bounds");
  return strings.substr(offset, end - offset);
}

size_t ElfFile::extent() const {
  size_t end = sizeof(Elf64_Ehdr);
  const auto include = [&](uint64_t offset, size_t size) {
    if (size != 0) end = std::max(end, offset + size);
  };
  include(header_.e_phoff, segments_.size() * sizeof(Elf64_Phdr));
  include(header_.e_shoff, sections_.size() * sizeof(Elf64_Shdr));
  for (const Elf64_Phdr& segment : segments_) include(segment.p_offset, contents(segment).size());
  for (const Elf64_Shdr& section : sections_) include(section.sh_offset, contents(section).size());
  return end;
}

std::vector<std::string> ElfFile::neededLibraries() const {
  const auto dynamic = std::ranges::find(sections_, Elf64_Word{SHT_DYNAMIC}, &Elf64_Shdr::sh_type);
  if (dynamic == sections_.end()) return {};
  std::vector<std::string> names;
  for (const Elf64_Dyn& entry : entries<Elf64_Dyn>(*dynamic)) {
    if (entry.d_tag == DT_NULL) break;
    if (entry.d_tag != DT_NEEDED) continue;
    const std::string_view name = stringAt(linkedSection(*dynamic), entry.d_un.d_val);
    if (names.size() == kMaxNeededLibraries || name.size() > kMaxSonameLength) {
      throwDamaged("the list of needed libraries is too long");
    }
    names.emplace_back(name);
  }
  return names;
}

}  // namespace wavetank::isa
