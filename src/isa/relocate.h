// Dynamic relocations, as in "Relocation Records" of LLVM's AMDGPUUsage.
#pragma once

#include <span>

#include "isa/elf_file.h"

namespace wavetank::isa {

// `image` holds the file's segments, at the address where they will run.
void relocate(const ElfFile& elf, std::span<std::byte> image);

}  // namespace wavetank::isa
