#include "compiler/nodes.h"

#include "compiler/alternatives.h"
#include "compiler/loop_phi.h"
#include "engine/wave.h"
#include "ir/evaluate.h"
#include "support/error.h"

namespace wavetank::compiler {

using ir::Op;
using llvm::Value;

Carried emitLaneLoop(Builder& builder, uint32_t step, const Carried& carried,
                     llvm::function_ref<Carried(Value*, Carried)> body) {
  if (step == ir::kWaveSize) return body(builder.getInt64(0), carried);
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* head = llvm::BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateBr(head);
  builder.SetInsertPoint(head);
  std::vector<LoopPhi> phis;
  Carried soFar;
  for (Value* start : carried) {
    phis.emplace_back(start->getType(), head).add(start, before);
    soFar.push_back(phis.back().value());
  }
  LoopPhi lane(builder.getInt64Ty(), head);
  lane.add(builder.getInt64(0), before);
  Carried results = body(lane.value(), soFar);
  Value* next = builder.CreateNUWAdd(lane.value(), builder.getInt64(step));
  lane.add(next, builder.GetInsertBlock());
  lane.complete();
  for (size_t i = 0; i < phis.size(); i++) {
    phis[i].add(results[i], builder.GetInsertBlock());
    phis[i].complete();
  }
  llvm::BasicBlock* after = llvm::BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateCondBr(builder.CreateICmpNE(next, builder.getInt64(ir::kWaveSize)), head, after);
  builder.SetInsertPoint(after);
  return results;
}

void Nodes::emit(ir::Value value, Chunk* chunk) {
  const Op op = plan_.function[value].op;
  if (op == Op::Part) return;
  if (!isAccess(op)) {
    values_.define(value, chunk, compute(value, chunk));
    return;
  }
  const auto results = accesses_.emit(value, chunk);
  const std::vector<ir::Value> defined = op == Op::Load ? plan_.partsOf(value) : std::vector{value};
  for (size_t i = 0; i < results.size(); i++) values_.define(defined[i], chunk, results[i]);
}

Value* Nodes::compute(ir::Value value, const Chunk* chunk) {
  const ir::Node& node = plan_.function[value];
  if (ir::isLaneWise(node.op)) return laneWise(value, chunk);
  switch (node.op) {
    case Op::ReadRegister:
    case Op::ReadLaneRegister: return values_.leaf(value, chunk);
    case Op::WriteRegister:
      return b_.CreateStore(values_.scalar(node.args[0]), values_.registerAddress(node));
    case Op::WriteLaneRegister: {
      Value* place = b_.CreateGEP(b_.getInt32Ty(), values_.registerAddress(node), chunk->firstLane);
      return b_.CreateStore(values_.vector(node.args[0], *chunk), place);
    }
    case Op::Observe: return observe(node);
    case Op::Answer:
    case Op::LaneAnswer: {
      Value* place = values_.offsetBy(values_.scalar(node.args[0]), node.imm);
      return b_.CreateLoad(values_.heldType(value),
                           chunk != nullptr ? b_.CreateGEP(b_.getInt32Ty(), place, chunk->firstLane) : place);
    }
    case Op::Fence: return b_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
    case Op::Clock:
      return values_.callService(offsetof(engine::Services, clock), b_.getInt64Ty(), b_.getInt64(node.imm));
    case Op::Interrupt:
      return values_.callService(offsetof(engine::Services, interrupt), b_.getVoidTy(), values_.waveField(0));
    default: return betweenLanes(value, chunk);
  }
}

Value* Nodes::laneWise(ir::Value value, const Chunk* chunk) {
  const ir::Node& node = plan_.function[value];
  const Form form = plan_[value].form;
  // LLVM would compute with a denormal that it knows, whatever the processor's mode.
  if (plan_[value].flush == Flush::Needless) return hideFloat(b_, values_.held(node.args[0], value, chunk));
  // Logic on masks works on whatever form holds them.
  const bool onMasks = plan_.function[node.args[ir::sizingOperand(node.op)]].type == ir::Type::Bool;
  if (form == Form::Word && !onMasks) return node.op == Op::Eq ? findEqualLane(node) : compareRegular(node);
  llvm::SmallVector<Value*, 3> operands;
  for (const ir::Value operand : node.args) {
    operands.push_back(form != Form::Vector || onMasks ? values_.held(operand, value, chunk)
                                                       : values_.vector(operand, *chunk));
  }
  if (plan_[value].flush == Flush::ByProduct) {
    Value* one = values_.readGroup(b_.getInt32Ty(), offsetof(engine::Group, one));
    return emitLaneWise(b_, Op::FMul, {operands[0], b_.CreateVectorSplat(plan_.lanes, one)});
  }
  if (node.op == Op::Select && onMasks) {
    Value* chosen = b_.CreateAnd(operands[0], operands[1]);
    return b_.CreateOr(chosen, b_.CreateAnd(b_.CreateNot(operands[0]), operands[2]));
  }
  return values_.hold(emitLaneWise(b_, node.op, operands));
}

// The first side gains 1 on the second in each lane.
Value* Nodes::findEqualLane(const ir::Node& node) {
  Value* lane = b_.CreateZExt(b_.CreateSub(values_.scalar(node.args[1]), values_.scalar(node.args[0])),
                              b_.getInt64Ty());
  Value* isInWave = b_.CreateZExt(b_.CreateICmpULT(lane, b_.getInt64(ir::kWaveSize)), b_.getInt64Ty());
  return b_.CreateShl(isInWave, b_.CreateAnd(lane, ir::kWaveSize - 1));
}

// If neither side wraps round, then the difference of the two is linear, and agrees between the wave's ends.
Value* Nodes::compareRegular(const ir::Node& node) {
  Value* isLinear = b_.getTrue();
  llvm::SmallVector<Value*, 2> firsts;
  llvm::SmallVector<Value*, 2> lasts;
  for (const ir::Value operand : node.args) {
    Value* first = firsts.emplace_back(values_.scalar(operand));
    const int64_t rise = plan_[operand].stride * (ir::kWaveSize - 1);
    Value* last =
        lasts.emplace_back(b_.CreateAdd(first, llvm::ConstantInt::get(first->getType(), rise, true)));
    if (rise == 0) continue;
    const bool mayLap = first->getType()->isIntegerTy(32) && std::abs(rise) > INT32_MAX;
    if (rise < 0) std::swap(first, last);
    isLinear = mayLap ? b_.getFalse() : b_.CreateAnd(isLinear, emitLaneWise(b_, node.op, {first, last}));
  }
  Value* atFirst = emitLaneWise(b_, node.op, firsts);
  Alternatives ways(b_);
  ways.when(b_.CreateAnd(isLinear, b_.CreateICmpEQ(atFirst, emitLaneWise(b_, node.op, lasts))),
            Alternatives::Odds::Sure,
            [&] { return Alternatives::Results{b_.CreateSExt(atFirst, b_.getInt64Ty())}; });
  return ways.otherwise([&] {
    const Carried word = emitLaneLoop(b_, plan_.lanes, {b_.getInt64(0)}, [&](Value* lane, Carried soFar) {
      Chunk chunk;
      chunk.firstLane = lane;
      Value* truths = emitLaneWise(
          b_, node.op, {values_.vector(node.args[0], chunk), values_.vector(node.args[1], chunk)});
      Value* bits = b_.CreateZExt(b_.CreateBitCast(truths, b_.getIntNTy(plan_.lanes)), b_.getInt64Ty());
      return Carried{b_.CreateOr(soFar[0], b_.CreateShl(bits, lane))};
    });
    return Alternatives::Results{word[0]};
  })[0];
}

Value* Nodes::betweenLanes(ir::Value value, const Chunk* chunk) {
  const ir::Node& node = plan_.function[value];
  const auto wrapped = [&](Value* lane) { return b_.CreateAnd(lane, ir::kWaveSize - 1); };
  switch (node.op) {
    case Op::Ballot: return values_.word(node.args[0]);
    case Op::LaneMask: return values_.scalar(node.args[0]);
    case Op::Any:
    case Op::AnyActive: return b_.CreateIsNotNull(values_.word(node.args[0]));
    case Op::ReadLane: return values_.laneAt(node.args[0], wrapped(values_.scalar(node.args[1])));
    case Op::Shuffle:
      if (const auto found = plan_.windows.find(value); found != plan_.windows.end())
        return values_.through(found->second, value, *chunk);
      // A whole chunk reads one lane.
      if (plan_[value].form != Form::Vector)
        return values_.laneAt(node.args[0], wrapped(values_.held(node.args[1], value, chunk)));
      return values_.lanesAt(node.args[0], wrapped(values_.vector(node.args[1], *chunk)));
    case Op::Permute:
      return b_.CreateLoad(values_.heldType(value),
                           b_.CreateGEP(b_.getInt32Ty(), permuted_[index(value)], chunk->firstLane));
    case Op::WriteLane: {
      Value* position = b_.CreateSub(wrapped(values_.scalar(node.args[2])),
                                     b_.CreateTrunc(chunk->firstLane, b_.getInt32Ty()));
      Value* isIt = b_.CreateICmpEQ(b_.CreateVectorSplat(plan_.lanes, position),
                                    values_.laneNumbers(b_.getInt32Ty(), 1));
      Value* written = values_.vector(node.args[1], *chunk);
      return b_.CreateSelect(isIt, written, values_.vector(node.args[0], *chunk));
    }
    default: internalError("the compiler met an operation that has no code");
  }
}

Value* Nodes::observe(const ir::Node& node) {
  constexpr uint64_t kEachOperand = sizeof(uint64_t) * ir::kWaveSize;
  constexpr uint64_t kListBytes = sizeof(ir::Lanes) * ir::kMostObserved;
  const auto operands = llvm::ArrayRef(node.args).drop_front();
  require(operands.size() <= ir::kMostObserved, "an Observe has too many operands");
  if (observed_ == nullptr) observed_ = values_.temporary(kListBytes + kEachOperand * ir::kMostObserved);
  Alternatives ways(b_);
  ways.when(b_.CreateNot(values_.scalar(node.args[0])), Alternatives::Odds::Sure,
            [&] { return Alternatives::Results{llvm::PoisonValue::get(b_.getPtrTy())}; });
  return ways.otherwise([&] {
    for (size_t i = 0; i < operands.size(); i++) {
      values_.describe(operands[i], values_.offsetBy(observed_, i * sizeof(ir::Lanes)),
                       values_.offsetBy(observed_, kListBytes + i * kEachOperand));
    }
    b_.CreateStore(b_.getInt32(node.pc), values_.waveField(offsetof(engine::Wave, pc)));
    return Alternatives::Results{values_.callService(
        offsetof(engine::Services, observe), b_.getPtrTy(),
        {values_.waveField(0), b_.getInt64(node.imm), observed_, b_.getInt64(operands.size())})};
  })[0];
}

void Nodes::preparePermute(ir::Value value) {
  const ir::Node& node = plan_.function[value];
  llvm::Type* type = b_.getInt32Ty();
  // Lanes that send nothing write past the end.
  Value* result = permuted_[index(value)] = values_.temporary(sizeof(uint32_t) * (ir::kWaveSize + 1));
  b_.CreateAlignedStore(llvm::Constant::getNullValue(llvm::FixedVectorType::get(type, ir::kWaveSize)), result,
                        llvm::Align(64));
  emitLaneLoop(b_, 1, {}, [&](Value* wideLane, const Carried&) {
    Value* lane = b_.CreateTrunc(wideLane, type);
    Value* sends = b_.CreateTrunc(b_.CreateLShr(values_.word(node.args[2]), wideLane), b_.getInt1Ty());
    Value* target =
        b_.CreateSelect(sends, b_.CreateAnd(values_.laneAt(node.args[1], lane), ir::kWaveSize - 1),
                        b_.getInt32(ir::kWaveSize));
    Value* sent = values_.laneAt(node.args[0], lane);
    b_.CreateStore(sent, b_.CreateGEP(type, result, target));
    return Carried();
  });
}

}  // namespace wavetank::compiler
