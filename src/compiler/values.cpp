#include "compiler/values.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "engine/wave.h"
#include "support/error.h"

namespace wavetank::compiler {

using ir::Op;
using ir::Type;

Values::Values(const Plan& plan, Builder& builder, llvm::Function& function)
    : plan_(plan),
      f_(plan.function),
      b_(builder),
      function_(function),
      waveArgument_(function.getArg(0)),
      frameArgument_(function.getArg(1)),
      groupArgument_(function.getArg(2)) {}

llvm::Type* Values::scalarType(Type type) const { return b_.getIntNTy(bitWidth(type)); }

llvm::FixedVectorType* Values::vectorType(llvm::Type* element) const {
  return llvm::FixedVectorType::get(element, plan_.lanes);
}

llvm::Type* Values::heldType(ir::Value value) const {
  const Type type = f_[value].type;
  if (plan_[value].form == Form::Word) return b_.getInt64Ty();
  if (plan_[value].form != Form::Vector) return scalarType(type);
  return vectorType(type == Type::Bool && !plan_.hasMaskRegisters ? b_.getInt32Ty() : scalarType(type));
}

// Without mask registers, LLVM would narrow a vector of i1 to carry it between blocks, and widen it again.
llvm::Value* Values::hold(llvm::Value* vector) {
  const bool widens =
      !plan_.hasMaskRegisters && vector->getType()->isVectorTy() && vector->getType()->isIntOrIntVectorTy(1);
  return widens ? b_.CreateSExt(vector, vectorType(b_.getInt32Ty())) : vector;
}

void Values::define(ir::Value value, Chunk* chunk, llvm::Value* held) {
  (isPerChunk(plan_[value].form) ? chunk->values : wave_)[index(value)] = held;
}

llvm::Value* Values::readGroup(llvm::Type* type, size_t offset) {
  llvm::LoadInst* load = b_.CreateLoad(type, offsetBy(groupArgument_, offset));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(b_.getContext(), {}));
  return load;
}

llvm::Value* Values::callService(size_t offset, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  llvm::Value* callee = readGroup(b_.getPtrTy(), offsetof(engine::Group, services) + offset);
  return b_.CreateCall(llvm::FunctionType::get(result, types, false), callee, arguments);
}

llvm::Value* Values::temporary(uint64_t bytes) {
  llvm::BasicBlock& entry = function_.getEntryBlock();
  llvm::AllocaInst* space =
      llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(llvm::ArrayType::get(b_.getInt8Ty(), bytes));
  space->setAlignment(llvm::Align(64));
  return space;
}

llvm::Value* Values::registerAddress(const ir::Node& node) {
  const bool isUniform = node.op == Op::ReadRegister || node.op == Op::WriteRegister;
  const size_t offset = isUniform
                            ? node.imm * sizeof(uint32_t)
                            : offsetof(ir::Registers, varying) + node.imm * sizeof(uint32_t) * ir::kWaveSize;
  return offsetBy(readWave(b_.getPtrTy(), offsetof(engine::Wave, registers)), offset);
}

llvm::Value* Values::arrayOf(ir::Value value) {
  const ir::Node& node = f_[value];
  if (!plan_[value].isRemade) return slot(value);
  if (node.op == Op::ReadLaneRegister) return registerAddress(node);
  const size_t axis = engine::axisOf(static_cast<ir::Input>(node.imm));
  return offsetBy(readWave(b_.getPtrTy(), offsetof(engine::Wave, localIds)),
                  axis * sizeof(uint32_t) * ir::kWaveSize);
}

llvm::Value* Values::leaf(ir::Value value, const Chunk* chunk) {
  const ir::Node& node = f_[value];
  llvm::Type* type = heldType(value);
  if (node.op == Op::Const || node.op == Op::LaneId) return llvm::ConstantInt::get(type, node.imm);
  if (node.op == Op::ReadRegister) return b_.CreateLoad(type, registerAddress(node));
  if (node.op == Op::Input && !isLocalId(static_cast<ir::Input>(node.imm))) {
    const engine::InputPlace place = engine::placeOf(static_cast<ir::Input>(node.imm));
    return place.inWave ? readWave(type, place.offset) : readGroup(type, place.offset);
  }
  llvm::Value* array = node.op == Op::ReadLaneRegister ? registerAddress(node) : arrayOf(value);
  return b_.CreateLoad(type,
                       chunk != nullptr ? b_.CreateGEP(b_.getInt32Ty(), array, chunk->firstLane) : array);
}

llvm::Value* Values::placeIn(ir::Value value, const Chunk& chunk) {
  if (plan_[value].form == Form::Vector)
    return b_.CreateGEP(scalarType(f_[value].type), slot(value), chunk.firstLane);
  return b_.CreateGEP(b_.getInt64Ty(), slot(value),
                      b_.CreateLShr(chunk.firstLane, std::countr_zero(plan_.lanes)));
}

void Values::fetchForWave(ir::Value value) {
  if (!plan_.isKeptWhole(value) || wave_.contains(index(value))) return;
  if (plan_[value].isRemade) {
    wave_[index(value)] = leaf(value, nullptr);
    return;
  }
  llvm::Type* type = plan_[value].form == Form::Scalar ? scalarType(f_[value].type) : b_.getInt64Ty();
  wave_[index(value)] = b_.CreateLoad(type, slot(value));
}

void Values::fetchForChunk(ir::Value value, Chunk& chunk) {
  if (plan_.isKeptWhole(value) || chunk.values.contains(index(value))) return;
  llvm::Value* held = plan_[value].isRemade
                          ? leaf(value, &chunk)
                          : b_.CreateAlignedLoad(heldType(value), placeIn(value, chunk), llvm::Align(8));
  chunk.values[index(value)] = held;
}

void Values::storeForWave(ir::Value value, llvm::Value* whole) { b_.CreateStore(whole, slot(value)); }

void Values::storeForChunk(ir::Value value, const Chunk& chunk, llvm::Value* held) {
  b_.CreateAlignedStore(held, placeIn(value, chunk), llvm::Align(8));
}

llvm::Value* Values::scalar(ir::Value value) const {
  llvm::Value* found = wave_.lookup(index(value));
  require(found != nullptr, "a value was used before it was fetched");
  return found;
}

llvm::Value* Values::word(ir::Value mask) { return b_.CreateSExt(scalar(mask), b_.getInt64Ty()); }

llvm::Value* Values::laneNumbers(llvm::Type* element, uint64_t stride) const {
  llvm::SmallVector<llvm::Constant*, 16> numbers;
  for (uint64_t lane = 0; lane < plan_.lanes; lane++)
    numbers.push_back(llvm::ConstantInt::get(element, lane * stride));
  return llvm::ConstantVector::get(numbers);
}

llvm::Value* Values::spread(llvm::Value* first, int64_t stride) {
  return b_.CreateAdd(b_.CreateVectorSplat(plan_.lanes, first), laneNumbers(first->getType(), stride));
}

llvm::Value* Values::first(ir::Value value, const Chunk& chunk) {
  if (llvm::Value* held = chunk.values.lookup(index(value))) {
    return plan_[value].form == Form::Chunked ? held
                                              : b_.CreateExtractElement(vector(value, chunk), uint64_t{0});
  }
  llvm::Value* whole = scalar(value);
  if (plan_[value].form != Form::Scalar)
    return b_.CreateTrunc(b_.CreateLShr(whole, chunk.firstLane), b_.getInt1Ty());
  llvm::Value* rise = b_.CreateMul(chunk.firstLane, b_.getInt64(plan_[value].stride));
  return b_.CreateAdd(whole, b_.CreateTrunc(rise, whole->getType()));
}

llvm::Value* Values::vector(ir::Value value, const Chunk& chunk) {
  const ValuePlan& plan = plan_[value];
  llvm::Value* held = chunk.values.lookup(index(value));
  if (held != nullptr && plan.form == Form::Vector) {
    return f_[value].type == Type::Bool && !plan_.hasMaskRegisters ? b_.CreateIsNeg(held) : held;
  }
  if (f_[value].type != Type::Bool) return spread(first(value, chunk), plan.stride);
  llvm::Value* mask = b_.CreateBitCast(bits(value, chunk), vectorType(b_.getInt1Ty()));
  if (llvm::isa<llvm::Constant>(mask)) return mask;
  if (!plan_.hasMaskRegisters) return signsOf(value, chunk);
  // LLVM 19 can move logic back and forth across this cast for ever, so hide where the mask came from.
  auto* type = llvm::FunctionType::get(mask->getType(), {mask->getType()}, false);
  llvm::CallInst* opaque = b_.CreateCall(llvm::InlineAsm::get(type, "", "=k,0", false), {mask});
  opaque->setDoesNotAccessMemory();
  return opaque;
}

// LLVM would often make this vector lane by lane. One shift puts each lane's bit where AVX2 looks for it.
llvm::Value* Values::signsOf(ir::Value mask, const Chunk& chunk) {
  llvm::Type* type = b_.getInt32Ty();
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(chunk.firstLane);
  const bool sharesHalf =
      known != nullptr && !chunk.values.contains(index(mask)) && plan_[mask].form != Form::Scalar;
  const uint64_t offset = sharesHalf ? known->getZExtValue() % 32 : 0;
  llvm::Value* source =
      sharesHalf ? b_.CreateTrunc(b_.CreateLShr(scalar(mask), known->getZExtValue() - offset), type)
                 : b_.CreateZExt(bits(mask, chunk), type);
  llvm::Value* shifts =
      b_.CreateSub(llvm::ConstantInt::get(vectorType(type), 31 - offset), laneNumbers(type, 1));
  return b_.CreateIsNeg(b_.CreateShl(b_.CreateVectorSplat(plan_.lanes, source), shifts));
}

llvm::Value* Values::bits(ir::Value mask, const Chunk& chunk) {
  llvm::Type* type = b_.getIntNTy(plan_.lanes);
  const bool isHeld = chunk.values.contains(index(mask));
  if (isHeld && plan_[mask].form == Form::Vector) return b_.CreateBitCast(vector(mask, chunk), type);
  if (isHeld || plan_[mask].form == Form::Scalar) return b_.CreateSExt(first(mask, chunk), type);
  return b_.CreateTrunc(b_.CreateAShr(scalar(mask), chunk.firstLane), type);  // which folds for a full mask
}

llvm::Value* Values::held(ir::Value value, ir::Value like, const Chunk* chunk) {
  switch (plan_[like].form) {
    case Form::Scalar: return scalar(value);
    case Form::Word: return word(value);
    case Form::Chunked: return first(value, *chunk);
    default: break;
  }
  llvm::Value* own = chunk->values.lookup(index(value));
  return own != nullptr && plan_[value].form == Form::Vector ? own : hold(vector(value, *chunk));
}

void Values::describe(ir::Value value, llvm::Value* lanes, llvm::Value* spare) {
  const auto set = [&](size_t offset, llvm::Value* field) { b_.CreateStore(field, offsetBy(lanes, offset)); };
  const Type type = f_[value].type;
  set(offsetof(ir::Lanes, bytes), b_.getInt64(type == Type::B32 ? 4 : 8));
  if (plan_.isKeptWhole(value)) {
    set(offsetof(ir::Lanes, elements), b_.getInt64(0));
    set(offsetof(ir::Lanes, first),
        type == Type::Bool ? word(value) : b_.CreateZExt(scalar(value), b_.getInt64Ty()));
    set(offsetof(ir::Lanes, stride), b_.getInt64(plan_[value].stride));
    return;
  }
  const bool isArray = plan_[value].form == Form::Vector || plan_[value].isRemade;
  for (uint32_t lane = 0; !isArray && lane < ir::kWaveSize; lane += plan_.lanes) {
    Chunk chunk;
    chunk.firstLane = b_.getInt64(lane);
    fetchForChunk(value, chunk);
    b_.CreateAlignedStore(vector(value, chunk), offsetBy(spare, lane * bitWidth(type) / 8), llvm::Align(8));
  }
  set(offsetof(ir::Lanes, first), b_.getInt64(0));
  set(offsetof(ir::Lanes, elements), isArray ? arrayOf(value) : spare);
}

llvm::Value* Values::laneAt(ir::Value value, llvm::Value* lane) {
  const ValuePlan& plan = plan_[value];
  llvm::Type* type = b_.getInt32Ty();
  const auto risen = [&](llvm::Value* base, llvm::Value* steps) {
    return b_.CreateAdd(base, b_.CreateMul(steps, b_.getInt32(plan.stride)));
  };
  if (plan.form == Form::Scalar) return risen(scalar(value), lane);
  if (plan.form == Form::Vector || plan.isRemade)
    return b_.CreateLoad(type, b_.CreateGEP(type, arrayOf(value), lane));
  llvm::Value* base = b_.CreateLoad(
      type, placeIn(value, {b_.CreateZExt(lane, b_.getInt64Ty()), llvm::DenseMap<uint32_t, llvm::Value*>()}));
  return risen(base, b_.CreateAnd(lane, plan_.lanes - 1));
}

llvm::Value* Values::through(const Window& window, ir::Value shuffle, const Chunk& chunk) {
  llvm::Type* word = b_.getInt32Ty();
  llvm::Value* shift = b_.CreateLShr(chunk.firstLane, std::countr_zero(plan_.lanes / 8));
  const auto startOf = [&](size_t which) {
    return b_.CreateAnd(b_.CreateLShr(b_.getInt64(window.starts[which]), shift), 255);
  };
  const auto read = [&](llvm::Type* type, size_t which) -> llvm::Value* {
    llvm::Value* place = b_.CreateGEP(word, arrayOf(f_[shuffle].args[0]), startOf(which));
    return b_.CreateLoad(type, offsetBy(place, 4 * window.base));
  };
  if (window.kind == Window::Kind::OneLane) {
    llvm::Value* lane = read(word, 0);
    return plan_[shuffle].form == Form::Vector ? b_.CreateVectorSplat(plan_.lanes, lane) : lane;
  }
  llvm::Value* first = read(vectorType(word), 0);
  llvm::Value* second = window.starts[0] == window.starts[1] ? first : read(vectorType(word), 1);
  if (window.kind == Window::Kind::SamePicks) return b_.CreateShuffleVector(first, second, window.picks);
  llvm::Value* sources = vector(f_[shuffle].args[1], chunk);
  const auto pick = [&](llvm::Value* from) {
    return b_.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {}, {from, sources});
  };
  llvm::Value* picked = pick(first);
  if (second == first) return picked;
  llvm::Value* start = b_.CreateTrunc(b_.CreateAdd(startOf(0), b_.getInt64(window.base)), word);
  llvm::Value* isFirst = b_.CreateICmpEQ(b_.CreateAnd(sources, ir::kWaveSize - plan_.lanes),
                                         b_.CreateVectorSplat(plan_.lanes, start));
  return b_.CreateSelect(isFirst, picked, pick(second));
}

llvm::Value* Values::lanesAt(ir::Value value, llvm::Value* lanes) {
  const ValuePlan& plan = plan_[value];
  llvm::Type* type = lanes->getType();
  const auto risen = [&](llvm::Value* base, llvm::Value* steps) {
    return b_.CreateAdd(base, b_.CreateMul(steps, llvm::ConstantInt::get(type, plan.stride)));
  };
  if (plan.form == Form::Scalar) return risen(b_.CreateVectorSplat(plan_.lanes, scalar(value)), lanes);
  llvm::Value* array = arrayOf(value);
  if (plan.form == Form::Chunked && !plan.isRemade) {
    llvm::Value* places =
        b_.CreateGEP(b_.getInt64Ty(), array, b_.CreateLShr(lanes, std::countr_zero(plan_.lanes)));
    return risen(b_.CreateMaskedGather(type, places, llvm::Align(4)), b_.CreateAnd(lanes, plan_.lanes - 1));
  }
  if (plan_.lanes != 16)
    return b_.CreateMaskedGather(type, b_.CreateGEP(b_.getInt32Ty(), array, lanes), llvm::Align(4));
  const auto fromHalf = [&](uint64_t offset) {
    llvm::Value* low = b_.CreateLoad(type, offsetBy(array, offset));
    llvm::Value* high = b_.CreateLoad(type, offsetBy(array, offset + 64));
    return b_.CreateIntrinsic(llvm::Intrinsic::x86_avx512_vpermi2var_d_512, {}, {low, lanes, high});
  };
  llvm::Value* lower = fromHalf(0);
  llvm::Value* upper = fromHalf(128);
  return b_.CreateSelect(b_.CreateIsNull(b_.CreateAnd(lanes, 32)), lower, upper);
}

}  // namespace wavetank::compiler
