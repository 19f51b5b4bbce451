// The GPU target that a code object's ELF header names.
#pragma once

#include <elf.h>

#include <string>
#include <string_view>

namespace wavetank::isa {

// "gfx90a", or "unknown-0x5f" for a number that is not in the table.
std::string gpuName(const Elf64_Ehdr& header);

// The same with the features that the code insists on: "gfx90a:sramecc+:xnack-".
std::string targetName(const Elf64_Ehdr& header);

// Whether code that was built for `target`, a GPU or a generic name such as "gfx9-generic", runs on `gpu`.
bool runsOn(std::string_view target, std::string_view gpu);

// The GPU as which such code is decoded: the oldest that it runs on.
std::string_view baseGpu(std::string_view target);

// gfx10 and later, whose instructions are encoded differently.
bool isRdna(std::string_view target);

// 2 to 6.
inline int codeObjectVersion(const Elf64_Ehdr& header) { return header.e_ident[EI_ABIVERSION] + 2; }

}  // namespace wavetank::isa
