// The steps that gain nothing from vector instructions.
#pragma once

#include "engine/interp/step.h"

namespace wavetank::engine::interp::steps {

// imm: an ir::Evaluator; extra: the result's ir::Type
void uniform(const Step& step, const Context& context);
void uniformWithCarry(const Step& step, const Context& context);

// A Bool operation on Bools, or a Ballot, LaneMask or Any.
Handler forMasks(ir::Op op);
void copyWord(const Step& step, const Context& context);

void input(const Step& step, const Context& context);  // imm: ir::Input; extra: its ir::Type
void laneId(const Step& step, const Context& context);
Handler forRegisters(ir::Op op);  // imm: the register
void readLane(const Step& step, const Context& context);
void writeLane(const Step& step, const Context& context);
void permute(const Step& step, const Context& context);

// (B64 addresses, mask, data as in memory.h); imm: ir::Access
void load(const Step& step, const Context& context);
void store(const Step& step, const Context& context);
void atomic(const Step& step, const Context& context);
void loadOnce(const Step& step, const Context& context);  // for a uniform address

// Between a value and its place in that data. imm: byte offset; extra: the access's size
Handler takeUniformPart(uint32_t bytes);
Handler takePart(uint32_t bytes);
Handler putPart(uint32_t bytes);

// An Observe's operands, in the frame. Arrays have `bytes` for each lane.
struct ObservedOperand {
  Operand place;
  uint32_t bytes;
  bool isArray;
};
// (condition, ObservedOperands among the constants); result: the address of the answers; extra: the count
void observe(const Step& step, const Context& context);
// (that address); imm: offset; extra: size
void answer(const Step& step, const Context& context);

void fence(const Step& step, const Context& context);
void clock(const Step& step, const Context& context);
void interrupt(const Step& step, const Context& context);

}  // namespace wavetank::engine::interp::steps
