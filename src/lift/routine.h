// Finds the code that can be reached from an address, and decides what of it cannot run. Lifting and
// `findUnsupported` both start here, so they agree.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "isa/instruction.h"

namespace wavetank::lift {

struct Code {
  const isa::Gpu* gpu = nullptr;
  // The bytes from an address to the end of its function; empty if there is no code there.
  std::function<isa::Bytes(uint64_t)> at;
  // The functions whose address is stored anywhere. Slow.
  std::function<std::vector<uint64_t>()> pointedToFunctions{};
  bool hasSramEcc = false;
};

// The object must outlive it. Throws Error if its GPU is not supported.
Code codeOf(const isa::CodeObject& object);

struct CodeBlock {
  std::vector<isa::Instruction> instructions;
  std::optional<isa::Instruction> refused;  // comes after them, and ends the block
  bool isElsewhere = false;                 // it is left to a function of its own, and empty here
  std::optional<uint64_t> next;             // where it goes on, unless it stops or its function ends
};

enum class Reach : uint8_t {
  OneFunction,  // of the IR: stops at calls, and where a wave would be stopped
  Everything,   // also goes on after calls and after refused instructions
};

struct Routine {
  uint64_t start = 0;
  std::map<uint64_t, CodeBlock> blocks;  // by address
  bool startIsBranchTarget = false;
  bool setsMode = false;
};

Routine discover(const Code& code, uint64_t start, Reach reach);

// For where a Jump arrives. Each return address starts a function, and in code with many conditional calls
// each would repeat all the rest; there, a branch that skips a call leaves the function instead.
Routine discoverUpToCalls(const Code& code, uint64_t start);

}  // namespace wavetank::lift
