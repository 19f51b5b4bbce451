// Machine code to test with: made up, or from AMD's libraries.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "isa/code_object.h"
#include "isa/instruction.h"

namespace wavetank::test {

// For every opcode number of every encoding, assigned or not: that many seeded choices of the other bits.
std::vector<uint64_t> randomEncodings(uint32_t forEachNumber);

void forEachGfx90aObject(const char* library, const std::function<void(const isa::CodeObject&)>& visit);

inline isa::Bytes bytesOf(const uint64_t& bits) { return std::as_bytes(std::span(&bits, 1)); }
inline isa::Instruction decode(uint64_t bits) { return isa::decode(isa::gpuNamed("gfx90a"), bytesOf(bits)); }

}  // namespace wavetank::test
