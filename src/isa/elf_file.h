// The tables of a 64-bit little-endian ELF file, for host programs and code objects alike.
#pragma once

#include <elf.h>

#include <string>
#include <string_view>
#include <vector>

#include "isa/bytes.h"

namespace wavetank::isa {

// Borrows the file's bytes. Throws Error wherever they are truncated or damaged.
class ElfFile {
 public:
  static bool hasMagic(Bytes file) { return asText(file).starts_with(ELFMAG); }

  explicit ElfFile(Bytes file);

  Bytes bytes() const { return file_; }
  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Phdr>& segments() const { return segments_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }

  // The section that another names in its sh_link.
  const Elf64_Shdr& linkedSection(const Elf64_Shdr& section) const;
  const Elf64_Shdr* findSection(std::string_view name) const;
  Bytes contents(const Elf64_Shdr& section) const;
  Bytes contents(const Elf64_Phdr& segment) const;
  std::string_view stringAt(const Elf64_Shdr& table, uint64_t offset) const;

  template <typename Entry>
  std::vector<Entry> entries(const Elf64_Shdr& section) const {
    return readTable<Entry>(section.sh_offset, section.sh_size / sizeof(Entry), "an ELF table");
  }

  // Where the last table, section or segment ends.
  size_t extent() const;

  // The sonames in DT_NEEDED.
  std::vector<std::string> neededLibraries() const;

 private:
  template <typename Entry>
  std::vector<Entry> readTable(uint64_t offset, uint64_t count, std::string_view what) const {
    if (count == 0) return {};
    const Bytes table = slice(file_, offset, count > file_.size() ? UINT64_MAX : count * sizeof(Entry), what);
    std::vector<Entry> result(count);
    std::memcpy(result.data(), table.data(), table.size());
    return result;
  }

  Bytes file_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace wavetank::isa
