#include "runtime/image_blocks.h"

#include <algorithm>
#include <array>
#include <bit>

#include "isa/elf_file.h"
#include "runtime/align.h"

namespace wavetank::runtime {
namespace {

using check::BlockKind;

bool isCompilerMade(std::string_view name) {
  constexpr std::array kPrefixes{"__", ".", "switch.table", "_ZT", "_ZG", "get_heap_ptr"};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

bool holdsData(const Elf64_Shdr& section) {
  return (section.sh_flags & SHF_ALLOC) != 0 &&
         (section.sh_type == SHT_PROGBITS || section.sh_type == SHT_NOBITS ||
          section.sh_type == SHT_INIT_ARRAY || section.sh_type == SHT_FINI_ARRAY);
}

// Constants without a symbol lie between variables too. Padding is zeros, fewer than the next alignment.
bool isPadding(isa::Bytes image, uint64_t start, uint64_t end) {
  return end - start < uint64_t{1} << std::countr_zero(end) &&
         std::ranges::all_of(
             image.subspan(start, end - start), [](std::byte byte) { return byte == std::byte{0}; });
}

class Divider {
 public:
  Divider(isa::Bytes image, uintptr_t base) : image_(image), base_(base) {}

  void divide(uint64_t start, uint64_t end, std::span<const isa::Symbol> variables) {
    if (start < reached_) return;  // sections overlap only in a damaged file
    reached_ = start;
    for (const isa::Symbol& variable : variables) {
      if (variable.address < reached_ || variable.address + variable.size > end) continue;
      if (variable.address > reached_ && isPadding(image_, reached_, variable.address))
        reached_ = variable.address;
      add(variable.address, BlockKind::Internal, "");
      add(variable.address + variable.size, BlockKind::Variable, variable.name);
    }
    add(end, BlockKind::Internal, "");
  }

  std::vector<check::BlockInfo> take() { return std::move(blocks_); }

 private:
  void add(uint64_t end, BlockKind kind, const std::string& name) {
    if (end > reached_)
      blocks_.push_back({.base = base_ + reached_, .size = end - reached_, .kind = kind, .name = name});
    reached_ = end;
  }

  const isa::Bytes image_;
  const uintptr_t base_;
  uint64_t reached_ = 0;
  std::vector<check::BlockInfo> blocks_;
};

}  // namespace

std::vector<check::BlockInfo> blocksOfImage(const isa::CodeObject& object, isa::Bytes image, uintptr_t base) {
  std::vector<isa::Symbol> variables = object.variables();
  std::erase_if(variables,
                [](const isa::Symbol& symbol) { return symbol.size == 0 || isCompilerMade(symbol.name); });
  std::ranges::sort(variables, [](const isa::Symbol& a, const isa::Symbol& b) {
    return a.address != b.address ? a.address < b.address : a.size > b.size;
  });
  std::vector<Elf64_Shdr> sections = isa::ElfFile(object.file()).sections();
  std::erase_if(sections, [&](const Elf64_Shdr& section) {
    return !holdsData(section) || section.sh_addr > object.imageSize() ||
           section.sh_size > object.imageSize() - section.sh_addr;
  });
  std::ranges::sort(sections, {}, &Elf64_Shdr::sh_addr);

  Divider divider(image, base);
  if (sections.empty()) divider.divide(0, object.imageSize(), variables);
  for (const Elf64_Shdr& section : sections)
    divider.divide(section.sh_addr, section.sh_addr + section.sh_size, variables);
  return divider.take();
}

}  // namespace wavetank::runtime
