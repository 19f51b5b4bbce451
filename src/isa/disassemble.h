// Machine code as text, spelled as llvm-objdump spells it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/code_object.h"

namespace wavetank::isa {

struct Instruction;

struct Disassembly {
  std::string text;
  uint32_t size = 0;  // in bytes; 0 only if there was no code
};

// The instruction at the start of `code`; ".long 0x..." if it cannot be decoded. Image and typed buffer
// instructions show only their names. Throws Error for a GPU that the decoder does not know.
Disassembly disassemble(std::string_view gpu, Bytes code);

inline Disassembly disassemble(const CodeObject& object, uint64_t address) {
  return disassemble(object.gpu(), object.codeAt(address));
}

std::string toText(const Instruction& instruction);

}  // namespace wavetank::isa
