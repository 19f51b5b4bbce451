#include "isa/relocate.h"

#include <fmt/core.h>

namespace wavetank::isa {
namespace {

constexpr uint32_t kPackedRelocations = 19;  // SHT_RELR, which the headers of glibc 2.28 lack

enum RelocationType : uint8_t {
  kNone = 0,
  kAbs32Lo = 1,
  kAbs32Hi = 2,
  kAbs64 = 3,
  kRel32 = 4,
  kRel64 = 5,
  kAbs32 = 6,
  kRel32Lo = 10,
  kRel32Hi = 11,
  kRelative64 = 13,
};

// An undefined symbol is an error only here, where something uses it.
uint64_t symbolValue(const ElfFile& elf, const Elf64_Shdr& table, uint64_t index, uint64_t base) {
  if (index == STN_UNDEF) return 0;
  const auto symbol =
      readAt<Elf64_Sym>(elf.contents(table), index * sizeof(Elf64_Sym), "a relocation's symbol");
  if (symbol.st_shndx == SHN_ABS) return symbol.st_value;
  if (symbol.st_shndx != SHN_UNDEF) return base + symbol.st_value;
  if (ELF64_ST_BIND(symbol.st_info) == STB_WEAK) return 0;
  throw Error(fmt::format("the code object uses the undefined symbol {}",
                          elf.stringAt(elf.linkedSection(table), symbol.st_name)));
}

void apply(const ElfFile& elf, const Elf64_Shdr& section, const Elf64_Rela& relocation,
           std::span<std::byte> image, uint64_t base) {
  const uint64_t place = base + relocation.r_offset;
  const auto target = [&] {
    return symbolValue(elf, elf.linkedSection(section), ELF64_R_SYM(relocation.r_info), base) +
           relocation.r_addend;
  };
  const auto store = [&](uint64_t value, size_t size) {
    slice(image, relocation.r_offset, size, "a relocation");
    std::memcpy(image.data() + relocation.r_offset, &value, size);
  };
  switch (const uint64_t type = ELF64_R_TYPE(relocation.r_info)) {
    case kNone: return;
    case kAbs32:
    case kAbs32Lo: return store(target(), 4);
    case kAbs32Hi: return store(target() >> 32, 4);
    case kAbs64: return store(target(), 8);
    case kRel32:
    case kRel32Lo: return store(target() - place, 4);
    case kRel32Hi: return store((target() - place) >> 32, 4);
    case kRel64: return store(target() - place, 8);
    case kRelative64: return store(base + relocation.r_addend, 8);
    default: throw Error(fmt::format("the code object has a relocation of the unsupported type {}", type));
  }
}

}  // namespace

void relocate(const ElfFile& elf, std::span<std::byte> image, uint64_t base) {
  for (const Elf64_Shdr& section : elf.sections()) {
    if ((section.sh_flags & SHF_ALLOC) == 0) continue;
    if (section.sh_type == SHT_REL || section.sh_type == kPackedRelocations) {
      throw Error("the code object has relocations without addends, which are not supported");
    }
    if (section.sh_type != SHT_RELA) continue;
    for (const Elf64_Rela& relocation : elf.entries<Elf64_Rela>(section))
      apply(elf, section, relocation, image, base);
  }
}

std::vector<uint64_t> pointerTargets(const ElfFile& elf) {
  std::vector<uint64_t> targets;
  for (const Elf64_Shdr& section : elf.sections()) {
    if ((section.sh_flags & SHF_ALLOC) == 0 || section.sh_type != SHT_RELA) continue;
    for (const Elf64_Rela& relocation : elf.entries<Elf64_Rela>(section)) {
      const uint64_t type = ELF64_R_TYPE(relocation.r_info);
      if (type == kRelative64) targets.push_back(relocation.r_addend);
      if (type != kAbs64) continue;
      targets.push_back(symbolValue(elf, elf.linkedSection(section), ELF64_R_SYM(relocation.r_info), 0) +
                        relocation.r_addend);
    }
  }
  return targets;
}

}  // namespace wavetank::isa
