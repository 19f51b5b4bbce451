#include "engine/interp/bytecode.h"

namespace wavetank::engine::interp {

Stop interpret(const Bytecode& code, Wave& wave, uint64_t& work) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): no step has a constant as its result
  auto* constants = const_cast<std::byte*>(code.constants.front().bytes.data());
  const Context context{&wave, {wave.frame, constants - 1}};
  const Step* steps = code.steps.data();
  for (uint32_t next = wave.resume;;) {
    const Bytecode::Block& block = code.blocks[next];
    for (const Step *step = steps + block.firstStep, *end = steps + block.endStep; step != end; step++)
      step->run(*step, context);
    work += block.endStep - block.firstStep + 1;
    wave.resume = next = block.successors[0];
    switch (block.terminator) {
      case ir::Op::Goto: break;
      case ir::Op::Branch:
        if (context.word(block.operand) == 0) next = block.successors[1];
        break;
      case ir::Op::Yield:
        wave.budget -= costOf(static_cast<ir::Pause>(block.imm));
        if (wave.budget <= 0) return Stop::Yield;
        break;
      case ir::Op::Barrier: wave.pc = block.pc; return Stop::Barrier;
      case ir::Op::Jump:
        wave.pc = block.pc;
        wave.detail = context.word(block.operand);
        return Stop::Jump;
      case ir::Op::Trap:
        wave.pc = block.pc;
        wave.detail = block.imm;
        return Stop::Trap;
      default: return Stop::End;
    }
  }
}

}  // namespace wavetank::engine::interp
