#include "ir/builder.h"

#include "support/error.h"

namespace wavetank::ir {
namespace {

Type addressType(Access access) {
  return access.space == Space::Global || access.space == Space::Flat ? Type::B64 : Type::B32;
}

std::vector<Value> accessOperands(const Graph& graph, Access access, Value address, Value mask,
                                  std::span<const Value> data) {
  require(graph.typeOf(address) == addressType(access) && graph.typeOf(mask) == Type::Bool,
          "wrong operands for a memory access");
  std::vector<Value> operands{address, mask};
  operands.insert(operands.end(), data.begin(), data.end());
  return operands;
}

}  // namespace

Builder::Builder(Function& function) : Graph(function) { addBlock(); }

BlockId Builder::addBlock() {
  function().blocks.emplace_back();
  definitions_.emplace_back();
  isContinuation_.push_back(false);
  return static_cast<BlockId>(function().blocks.size() - 1);
}

void Builder::enter(BlockId block) { current_ = block; }

Value Builder::get(uint32_t variable, Type type) { return lookUp(current_, variable, type, false); }

void Builder::set(uint32_t variable, Value value) { definitions_[index(current_)][variable] = value; }

// After Braun et al., "Simple and Efficient Construction of Static Single Assignment Form". The optimiser
// removes the phis that turn out to be trivial.
Value Builder::lookUp(BlockId block, uint32_t variable, Type type, bool edgesKnown) {
  BlockId source = block;
  Value found = kNoValue;
  // The count ends the walk in an unreachable cycle.
  for (size_t steps = function().blocks.size(); found == kNoValue; steps--) {
    const auto& definitions = definitions_[index(source)];
    const auto& predecessors = function()[source].predecessors;
    if (const auto definition = definitions.find(variable); definition != definitions.end()) {
      found = definition->second;
    } else if (source == kEntryBlock || steps == 0) {
      found = undef(type);
    } else if (isContinuation_[index(source)] || (edgesKnown && predecessors.size() == 1)) {
      source = predecessors[0];
    } else {
      found = addPhi(source, type);
      openPhis_.push_back({found, variable});
      definitions_[index(source)][variable] = found;
    }
  }
  if (source != block) definitions_[index(block)][variable] = found;
  return found;
}

void Builder::finish() {
  while (!openPhis_.empty()) {
    const auto [phi, variable] = openPhis_.back();
    openPhis_.pop_back();
    setPc(function()[phi].pc);
    std::vector<Value> incoming;
    for (const BlockId predecessor : function()[function()[phi].block].predecessors) {
      incoming.push_back(lookUp(predecessor, variable, typeOf(phi), true));
    }
    function()[phi].args = std::move(incoming);
  }
}

Value Builder::append(Op op, Type type, std::vector<Value> args, uint64_t imm) {
  const Value value =
      addNode({.op = op, .type = type, .block = current_, .imm = imm, .args = std::move(args)});
  function()[current_].body.push_back(value);
  return value;
}

Value Builder::load(Access access, Value address, Value mask) {
  return append(Op::Load, Type::Void, accessOperands(*this, access, address, mask, {}),
                std::bit_cast<uint64_t>(access));
}

Value Builder::part(Value load, uint32_t byteOffset, Type type) {
  return make(Op::Part, type, {&load, 1}, byteOffset);
}

void Builder::store(Access access, Value address, Value mask, std::span<const Value> data) {
  append(Op::Store, Type::Void, accessOperands(*this, access, address, mask, data),
         std::bit_cast<uint64_t>(access));
}

Value Builder::atomic(Access access, Value address, Value mask, std::span<const Value> data) {
  return append(Op::Atomic, access.bytes == 8 ? Type::B64 : Type::B32,
                accessOperands(*this, access, address, mask, data), std::bit_cast<uint64_t>(access));
}

void Builder::fence(FenceKind kind) { append(Op::Fence, Type::Void, {}, static_cast<uint64_t>(kind)); }

Value Builder::clock(uint32_t ticksEachMicrosecond) {
  return append(Op::Clock, Type::B64, {}, ticksEachMicrosecond);
}

void Builder::interrupt() { append(Op::Interrupt, Type::Void, {}); }

void Builder::writeRegister(uint32_t index, Value value) {
  append(Op::WriteRegister, Type::Void, {value}, index);
}

void Builder::writeLaneRegister(uint32_t index, Value value) {
  append(Op::WriteLaneRegister, Type::Void, {value}, index);
}

void Builder::link(BlockId target) {
  require(target != kEntryBlock, "a branch to the entry block");
  function()[current_].successors.push_back(target);
  function()[target].predecessors.push_back(current_);
}

void Builder::continueAfter(Op terminator, uint64_t imm) {
  const BlockId next = addBlock();
  isContinuation_[index(next)] = true;
  append(terminator, Type::Void, {}, imm);
  link(next);
  enter(next);
}

void Builder::barrier() { continueAfter(Op::Barrier, 0); }

void Builder::sleep() { continueAfter(Op::Yield, static_cast<uint64_t>(Pause::Sleep)); }

void Builder::trapIf(Value uniformCondition, Trap trap) {
  if (isConstant(uniformCondition, 0)) return;
  const BlockId stop = addBlock();
  const BlockId next = addBlock();
  isContinuation_[index(next)] = true;
  branch(uniformCondition, stop, next);
  enter(stop);
  this->trap(std::move(trap));
  enter(next);
}

void Builder::goTo(BlockId target) {
  append(Op::Goto, Type::Void, {});
  link(target);
}

void Builder::branch(Value uniformCondition, BlockId ifTrue, BlockId ifFalse) {
  if (ifTrue == ifFalse) {
    goTo(ifTrue);
    return;
  }
  append(Op::Branch, Type::Void, {uniformCondition});
  link(ifTrue);
  link(ifFalse);
}

void Builder::jump(Value address, JumpKind kind) {
  append(Op::Jump, Type::Void, {address}, static_cast<uint64_t>(kind));
}

void Builder::end() { append(Op::End, Type::Void, {}); }

void Builder::trap(Trap trap) {
  append(Op::Trap, Type::Void, {}, function().traps.size());
  function().traps.push_back(std::move(trap));
}

}  // namespace wavetank::ir
