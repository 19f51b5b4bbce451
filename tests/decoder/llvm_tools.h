// LLVM's assembler and disassembler: the oracle for encodings.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/disassemble.h"
#include "isa/opcode.h"

namespace wavetank::test {

// What llvm-objdump makes of the instruction that starts each pair of words.
std::vector<isa::Disassembly> objdump(const isa::Gpu& gpu, std::span<const uint64_t> encodings);

// The bits of each instruction; none for one that the assembler rejects.
std::vector<std::optional<uint64_t>> assembleEach(const isa::Gpu& gpu,
                                                  std::span<const isa::Disassembly> instructions);

// A linked code object for gfx90a. Its kernels are the labels named, and `directives` go into their
// descriptors.
std::string assembleObject(const std::string& code, const std::vector<std::string>& kernels,
                           const std::string& directives = "");

}  // namespace wavetank::test
