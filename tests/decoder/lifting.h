// Lifts machine code that is in no code object.
#pragma once

#include <span>

#include "lift/program.h"

namespace wavetank::test {

// The words are at address 0, and must outlive the program. Denormals are kept.
inline std::unique_ptr<ir::Program> programOf(std::span<const uint32_t> words,
                                              const isa::Gpu& gpu = isa::gpuNamed("gfx90a")) {
  const isa::Bytes bytes = std::as_bytes(words);
  isa::Kernel kernel;
  kernel.descriptor.rsrc1 = 0x00af'0000;
  const auto at = [bytes](uint64_t address) {
    return address < bytes.size() ? bytes.subspan(address) : isa::Bytes{};
  };
  return lift::makeProgram(lift::Code{&gpu, at}, kernel);
}

}  // namespace wavetank::test
