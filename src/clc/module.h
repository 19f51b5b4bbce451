// The binary of a compiled object or a library: bitcode, with what linking needs to know about it.
#pragma once

#include "clc/build.h"
#include "clc/build_options.h"

namespace wavetank::clc {

struct Module {
  BinaryKind kind;
  std::string gpu;
  CodeOptions code;
  std::string bitcode;
};

std::string encodeModule(const Module& module);

// Programs keep binaries in files of their own. Nothing if it is damaged, which LLVM's reader might crash on.
std::optional<Module> decodeModule(std::string_view binary);

}  // namespace wavetank::clc
