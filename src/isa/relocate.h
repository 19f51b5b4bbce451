// Dynamic relocations, as in "Relocation Records" of LLVM's AMDGPUUsage.
#pragma once

#include <span>
#include <vector>

#include "isa/elf_file.h"

namespace wavetank::isa {

// The offsets into the image that its 64-bit pointers lead to.
std::vector<uint64_t> pointerTargets(const ElfFile& elf);

// `image` holds the file's segments, which will run at `base`.
void relocate(const ElfFile& elf, std::span<std::byte> image, uint64_t base);

}  // namespace wavetank::isa
