// A function as the interpreter runs it. Making one takes little time, so a kernel starts at once.
#pragma once

#include <vector>

#include "engine/interp/step.h"
#include "ir/ir.h"

namespace wavetank::engine::interp {

struct Bytecode {
  struct Block {
    uint32_t firstStep = 0;
    uint32_t endStep = 0;
    ir::Op terminator = ir::Op::End;
    Operand operand{};
    uint64_t imm = 0;
    uint32_t pc = 0;
    std::array<uint32_t, 2> successors{};
  };
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  std::vector<Step> steps;
  std::vector<Block> blocks;
  std::vector<Line> constants;
  uint32_t frameBytes = 0;
};

// The function must have been optimised.
Bytecode translate(const ir::Function& function);

// Runs the wave from where it stopped until it stops again. Adds the steps taken to `work`.
Stop interpret(const Bytecode& code, Wave& wave, uint64_t& work);

}  // namespace wavetank::engine::interp
