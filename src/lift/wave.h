// A wave's registers while one routine is lifted, and the ways out of an instruction.
#pragma once

#include <array>
#include <bitset>
#include <unordered_map>
#include <vector>

#include "ir/builder.h"
#include "isa/instruction.h"
#include "lift/expr.h"
#include "lift/routine.h"

namespace wavetank::lift {

// A register's operand code is also its variable, and a scalar one's index in Registers::uniform. These
// come after the scalar registers. Each part of MODE has its own, so that it folds when others change.
enum StateVariable : uint32_t {
  kSccVariable = 128,
  kFloatDenormals,  // bit 0: inputs may be denormal; bit 1: results
  kOtherDenormals,  // the same for doubles and halves
  kModeFlags,
};
constexpr uint32_t kDx10ClampFlag = 0;
constexpr uint32_t kIeeeFlag = 1;

struct ModeField {
  StateVariable variable;
  uint32_t offset;
  uint32_t width;
};
// The rounding modes have no variable: a wave that sets them is stopped.
constexpr uint32_t kRoundingBits = 0xf;
constexpr std::array<ModeField, 3> kModeFields{
    {{kFloatDenormals, 4, 2}, {kOtherDenormals, 6, 2}, {kModeFlags, 8, 24}}};

// Private memory's buffer descriptor: base 0, swizzled, and with the lane added to the index.
constexpr std::array<uint32_t, 4> kScratchDescriptor{0, 0x8000'0000, 0xffff'ffff, 0x00ea'4fac};

// The operands that s_set_gpr_idx_on can index: a bit for each source, then this one.
constexpr uint32_t kIndexedDst = 8;
constexpr uint32_t kIndexingOn = 16;

// What holds for all the code that one kernel runs.
struct Conditions {
  bool hasSramEcc = false;
  bool flatIsGlobal = false;
};

// What is known of the registers where a routine starts.
struct Start {
  bool isKernelEntry = false;  // then the unknown ones are undefined, not in ir::Registers
  uint32_t mode = 0;
  std::unordered_map<uint32_t, Expr> known;
};

class Wave {
 public:
  Wave(ir::Builder& builder, const Routine& routine, Conditions conditions, Start start);

  // Lifts the whole routine.
  void run();

  const Conditions& conditions() const { return conditions_; }
  ir::Builder& builder() { return builder_; }
  Expr wrap(ir::Value value) { return {&builder_, value}; }
  Expr b32(uint32_t bits) { return wrap(builder_.b32(bits)); }
  Expr b64(uint64_t bits) { return wrap(builder_.b64(bits)); }
  Expr boolean(bool truth) { return wrap(builder_.boolean(truth)); }
  Expr input(ir::Input which) { return wrap(builder_.input(which)); }
  Expr laneId() { return wrap(builder_.laneId()); }

  // One 32-bit register, in all its lanes; or a StateVariable.
  Expr get(uint32_t code);
  void set(uint32_t code, Expr value);
  Expr exec() { return variable(isa::kExec); }
  void setExec(Expr mask) { setVariable(isa::kExec, mask); }
  Expr execBits() { return apply(Op::Ballot, exec()); }

  // Operands of the current instruction, without their modifiers. Vector registers are read and written in
  // the active lanes; whole operands have one or two words.
  Expr readWord(const isa::Operand& operand, uint32_t word);
  Expr read(const isa::Operand& operand);
  Expr readMask(const isa::Operand& operand);
  void writeWord(const isa::Operand& operand, uint32_t word, Expr value, Expr mask);
  void write(const isa::Operand& operand, Expr value);

  // The same, `index` registers further on.
  Expr readIndexed(const isa::Operand& operand, uint32_t word, Expr index);
  void writeIndexed(const isa::Operand& operand, uint32_t word, Expr value, Expr index);

  uint64_t pc() const { return pc_; }
  Expr nextAddress() { return input(ir::Input::ImageBase) + (pc_ + instruction_->size); }

  void drain();  // if the current instruction waits for all global accesses

  // These end the block.
  void branchIf(Expr condition);
  void jump(Expr address, ir::JumpKind kind);
  void end();
  void trap(ir::Trap::Kind kind, std::string message);

  uint32_t indexedOperands = 0;

  // The results of v_div_scale and v_div_fmas, and the division that each is a step of.
  struct DivisionStep {
    Expr numerator;
    Expr denominator;
    bool isQuotient = false;
  };
  std::unordered_map<ir::Value, DivisionStep> divisionSteps;

 private:
  struct Exit {
    ir::BlockId block;
    uint32_t pc;
    Expr address;
    ir::JumpKind kind;
  };

  Expr variable(uint32_t number);
  void setVariable(uint32_t number, Expr value);
  Expr initialValue(uint32_t number);
  Expr specialOperand(const isa::Operand& operand);
  void lift(uint64_t address, const CodeBlock& block);
  ir::BlockId nextBlock();
  void leave(const Exit& exit);

  ir::Builder& builder_;
  const Routine& routine_;
  Conditions conditions_;
  Start start_;
  std::unordered_map<uint64_t, ir::BlockId> blockIds_;
  std::unordered_map<uint64_t, ir::FenceKind> drains_;
  ir::BlockId deadEnd_ = ir::kNoBlock;
  std::vector<Exit> exits_;
  std::bitset<isa::kOperandCodeCount> touched_;
  std::bitset<isa::kOperandCodeCount> changed_;
  bool runsOnlyAtStart_ = false;

  const CodeBlock* block_ = nullptr;
  const isa::Instruction* instruction_ = nullptr;
  uint64_t pc_ = 0;
  bool hasEnded_ = false;
};

}  // namespace wavetank::lift
