// The GPU target that a code object's ELF header names.
#pragma once

#include <elf.h>

#include <string>

namespace wavetank::isa {

// "gfx90a", or "unknown-0x5f" for a number that is not in the table.
std::string gpuName(const Elf64_Ehdr& header);

// The same with the features that the code insists on: "gfx90a:sramecc+:xnack-".
std::string targetName(const Elf64_Ehdr& header);

// 2 to 6.
inline int codeObjectVersion(const Elf64_Ehdr& header) { return header.e_ident[EI_ABIVERSION] + 2; }

}  // namespace wavetank::isa
