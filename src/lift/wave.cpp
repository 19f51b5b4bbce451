#include "lift/wave.h"

#include <algorithm>
#include <utility>

#include "isa/disassemble.h"
#include "lift/drains.h"
#include "lift/semantics.h"

namespace wavetank::lift {
namespace {

using isa::Operand;

// LLVM's widest vector. Going further would keep every register of the wave alive.
constexpr uint32_t kMaxIndexedRegisters = 32;

constexpr std::string_view kDeadEnd = "the end of its code";

Type typeOf(uint32_t variable) {
  return variable == isa::kExec || variable == kSccVariable ? Type::Bool : Type::B32;
}

bool isMode(uint32_t variable) { return variable >= kFloatDenormals && variable <= kModeFlags; }

// How many of the registers from this one on an index can reach.
uint32_t indexRange(uint32_t code) {
  if (code >= isa::kFirstVgpr) return std::min(kMaxIndexedRegisters, 256 - code % 256);
  return code < isa::kSgprCount ? std::min(kMaxIndexedRegisters, isa::kSgprCount - code) : 1;
}

}  // namespace

Wave::Wave(ir::Builder& builder, const Routine& routine, Conditions conditions, Start start)
    : builder_(builder), routine_(routine), conditions_(conditions), start_(std::move(start)) {
  for (const auto& [variable, offset, width] : kModeFields) {
    start_.known[variable] = b32((start_.mode >> offset) & ((1U << width) - 1));
  }
  if (!start_.isKernelEntry) return;
  for (const auto& [number, value] : start_.known) changed_.set(number);
}

// The exits and the entry come last, when it is known which registers the routine uses.
void Wave::run() {
  for (const auto& [address, block] : routine_.blocks) blockIds_[address] = builder_.addBlock();
  drains_ = findDrains(routine_, start_.isKernelEntry, conditions_.flatIsGlobal);
  runsOnlyAtStart_ = !routine_.startIsBranchTarget;
  lift(routine_.start, routine_.blocks.at(routine_.start));
  runsOnlyAtStart_ = false;
  for (const auto& [address, block] : routine_.blocks) {
    if (address != routine_.start) lift(address, block);
  }
  if (deadEnd_ != ir::kNoBlock) {
    builder_.enter(deadEnd_);
    trap(ir::Trap::Kind::Abort, std::string(kDeadEnd));
  }
  for (const Exit& exit : exits_) leave(exit);

  builder_.enter(ir::kEntryBlock);
  builder_.setPc(static_cast<uint32_t>(routine_.start));
  for (uint32_t number = 0; number < touched_.size(); ++number) {
    if (touched_[number]) builder_.set(number, initialValue(number).value);
  }
  builder_.goTo(blockIds_.at(routine_.start));
  builder_.finish();
}

void Wave::lift(uint64_t address, const CodeBlock& block) {
  builder_.enter(blockIds_.at(address));
  block_ = &block;
  pc_ = address;
  hasEnded_ = false;
  for (const isa::Instruction& instruction : block.instructions) {
    instruction_ = &instruction;
    builder_.setPc(static_cast<uint32_t>(pc_));
    semanticsOf(*instruction.opcode)->action(*this, instruction);
    pc_ += instruction.size;
  }
  if (hasEnded_) return;
  if (block.next) return builder_.goTo(blockIds_.at(*block.next));
  if (block.refused || block.instructions.empty()) builder_.setPc(static_cast<uint32_t>(pc_));
  if (block.isElsewhere)
    return jump(wrap(builder_.input(ir::Input::ImageBase)) + b64(address), ir::JumpKind::Other);
  if (block.refused) return trap(ir::Trap::Kind::Unsupported, isa::toText(*block.refused));
  trap(ir::Trap::Kind::Abort, std::string(kDeadEnd));
}

ir::BlockId Wave::nextBlock() {
  if (block_->next) return blockIds_.at(*block_->next);
  if (deadEnd_ == ir::kNoBlock) deadEnd_ = builder_.addBlock();
  return deadEnd_;
}

void Wave::drain() {
  if (const auto found = drains_.find(pc_); found != drains_.end()) builder_.fence(found->second);
}

void Wave::branchIf(Expr condition) {
  const ir::BlockId target = blockIds_.at(instruction_->target(pc_));
  if (instruction_->opcode->has(isa::kStops) || target == nextBlock()) {
    builder_.goTo(target);
  } else {
    builder_.branch(condition.value, target, nextBlock());
  }
  hasEnded_ = true;
}

void Wave::jump(Expr address, ir::JumpKind kind) {
  exits_.push_back({builder_.addBlock(), static_cast<uint32_t>(pc_), address, kind});
  builder_.goTo(exits_.back().block);
  hasEnded_ = true;
}

void Wave::end() {
  builder_.end();
  hasEnded_ = true;
}

void Wave::trap(ir::Trap::Kind kind, std::string message) {
  builder_.trap({kind, std::move(message)});
  hasEnded_ = true;
}

void Wave::leave(const Exit& exit) {
  builder_.enter(exit.block);
  builder_.setPc(exit.pc);
  for (uint32_t number = 0; number < changed_.size(); ++number) {
    if (!changed_[number]) continue;
    if (number >= isa::kFirstVgpr) {
      builder_.writeLaneRegister(number - isa::kFirstVgpr, get(number).value);
    } else if (number == kSccVariable) {
      builder_.writeRegister(number, select(get(number), 1, 0).value);
    } else {
      builder_.writeRegister(number, get(number).value);
      if (number == isa::kExec) builder_.writeRegister(number + 1, get(number + 1).value);
    }
  }
  builder_.jump(exit.address.value, exit.kind);
}

Expr Wave::initialValue(uint32_t number) {
  if (const auto known = start_.known.find(number); known != start_.known.end()) return known->second;
  if (start_.isKernelEntry) return wrap(builder_.undef(typeOf(number)));
  if (number >= isa::kFirstVgpr) return wrap(builder_.readLaneRegister(number - isa::kFirstVgpr));
  const Expr word = wrap(builder_.readRegister(number));
  if (number == isa::kExec) return apply(Op::LaneMask, pack(word, wrap(builder_.readRegister(number + 1))));
  return number == kSccVariable ? isSet(word) : word;
}

Expr Wave::variable(uint32_t number) {
  if (isMode(number) && !routine_.setsMode) return initialValue(number);
  // Saying so at once lets constants, such as the scratch descriptor, fold in the first block.
  if (runsOnlyAtStart_ && !touched_[number]) builder_.set(number, initialValue(number).value);
  touched_.set(number);
  return wrap(builder_.get(number, typeOf(number)));
}

void Wave::setVariable(uint32_t number, Expr value) {
  touched_.set(number);
  changed_.set(number);
  builder_.set(number, value.value);
}

Expr Wave::get(uint32_t code) {
  if (code == isa::kExec) return low(execBits());
  return code == isa::kExec + 1 ? high(execBits()) : variable(code);
}

void Wave::set(uint32_t code, Expr value) {
  if (code == isa::kExec) return setExec(apply(Op::LaneMask, pack(value, get(code + 1))));
  if (code == isa::kExec + 1) return setExec(apply(Op::LaneMask, pack(get(code - 1), value)));
  setVariable(code, value);
}

// Constants and conditions, as a B64 whose low word is also the 32-bit operand.
Expr Wave::specialOperand(const Operand& operand) {
  const uint32_t immediate = instruction_->immediate;
  if (operand.type == isa::OperandType::SignedImm) return b64(int64_t{static_cast<int16_t>(immediate)});
  if (isImmediate(operand.type)) return b64(immediate);
  if (const auto bits = isa::constantBits(operand, instruction_->literal)) return b64(*bits);
  const auto aperture = [this](uint32_t base, uint32_t offset) {
    return b64((uint64_t{base} << 32) | offset);
  };
  switch (operand.code) {
    case isa::kSharedBase: return aperture(ir::kLocalAperture, 0);
    case isa::kSharedLimit: return aperture(ir::kLocalAperture, UINT32_MAX);
    case isa::kPrivateBase: return aperture(ir::kPrivateAperture, 0);
    case isa::kPrivateLimit: return aperture(ir::kPrivateAperture, UINT32_MAX);
    case isa::kVccZero: return select(equal(pack(get(isa::kVcc), get(isa::kVcc + 1)), 0), b64(1), 0);
    case isa::kExecZero: return select(equal(execBits(), 0), b64(1), 0);
    default: return select(get(kSccVariable), b64(1), 0);
  }
}

Expr Wave::readWord(const Operand& operand, uint32_t word) {
  if (isImmediate(operand.type) || !(operand.isVector() || operand.isScalarRegister())) {
    return word == 0 ? low(specialOperand(operand)) : high(specialOperand(operand));
  }
  const Expr value = get(operand.code + word);
  return operand.isVector() ? apply(Op::Active, value, exec()) : value;
}

Expr Wave::read(const Operand& operand) {
  if (registerCount(operand.type) < 2) return readWord(operand, 0);
  if (operand.code == isa::kExec) return execBits();
  const Expr lowWord = readWord(operand, 0);
  return pack(lowWord, readWord(operand, 1));
}

Expr Wave::readMask(const Operand& operand) {
  return apply(Op::Active, apply(Op::LaneMask, read(operand)), exec());
}

void Wave::writeWord(const Operand& operand, uint32_t word, Expr value, Expr mask) {
  const uint32_t code = operand.code + word;
  set(code, operand.isVector() ? select(mask, value, get(code)) : value);
}

void Wave::write(const Operand& operand, Expr value) {
  if (operand.code == isa::kExec && value.isWide()) return setExec(apply(Op::LaneMask, value));
  const Expr mask = operand.isVector() ? exec() : Expr{};
  writeWord(operand, 0, low(value), mask);
  if (value.isWide()) writeWord(operand, 1, high(value), mask);
}

Expr Wave::readIndexed(const Operand& operand, uint32_t word, Expr index) {
  Expr value = readWord(operand, word);
  if (!operand.isVector() && !operand.isScalarRegister()) return value;
  for (uint32_t i = 1; i < indexRange(operand.code + word); ++i) {
    value = select(equal(index, i), readWord(operand, word + i), value);
  }
  return value;
}

void Wave::writeIndexed(const Operand& operand, uint32_t word, Expr value, Expr index) {
  const uint32_t first = operand.code + word;
  for (uint32_t i = 0; i < indexRange(first); ++i) {
    const Expr isChosen = equal(index, i);
    set(first + i, select(operand.isVector() ? exec() & isChosen : isChosen, value, get(first + i)));
  }
}

}  // namespace wavetank::lift
