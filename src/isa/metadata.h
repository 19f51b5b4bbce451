// The kernels' metadata, as in "Code Object V4 Metadata" and its V5 additions in LLVM's AMDGPUUsage.
#pragma once

#include <string_view>
#include <vector>

#include "isa/code_object.h"
#include "isa/elf_file.h"

namespace wavetank::isa {

struct KernelMetadata {
  Kernel kernel;  // without its descriptor and addresses
  std::string_view descriptorSymbol;
};

struct Metadata {
  std::vector<KernelMetadata> kernels;
  std::vector<std::string_view> printfFormats;
};

Metadata readMetadata(const ElfFile& elf);

}  // namespace wavetank::isa
