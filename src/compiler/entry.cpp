#include "compiler/entry.h"

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace wavetank::compiler {
namespace {

using engine::Group;
using engine::Relay;
using engine::Stop;
using engine::Wave;

llvm::Function& declare(llvm::Module& module, const char* name, llvm::Function::LinkageTypes linkage) {
  llvm::LLVMContext& context = module.getContext();
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  auto* type = llvm::FunctionType::get(llvm::Type::getInt32Ty(context), {pointer, pointer, pointer}, false);
  llvm::Function* function = llvm::Function::Create(type, linkage, name, module);
  function->addParamAttr(1, llvm::Attribute::NoAlias);
  function->addFnAttr(llvm::Attribute::NoUnwind);
  return *function;
}

llvm::CallInst* call(llvm::IRBuilderBase& b, llvm::Function& body, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* made = b.CreateCall(&body, arguments);
  made->setCallingConv(body.getCallingConv());
  return made;
}

void emitPassingOn(Values& values, Stop why) {
  Builder& b = values.builder();
  llvm::Function& body = *b.GetInsertBlock()->getParent();
  llvm::Value* group = body.getArg(2);
  llvm::Value* stops = values.offsetBy(group, offsetof(Group, relay) + offsetof(Relay, stops));
  llvm::Value* next =
      values.readWave(b.getPtrTy(), offsetof(Wave, next) + sizeof(Wave*) * static_cast<size_t>(why));
  llvm::Value* isAllowed = b.CreateIsNotNull(b.CreateAnd(b.CreateLoad(b.getInt32Ty(), stops), bitOf(why)));
  llvm::BasicBlock* passing = llvm::BasicBlock::Create(b.getContext(), "", &body);
  llvm::BasicBlock* returning = llvm::BasicBlock::Create(b.getContext(), "", &body);
  b.CreateCondBr(b.CreateAnd(isAllowed, b.CreateIsNotNull(next)), passing, returning,
                 llvm::MDBuilder(b.getContext()).createBranchWeights(4, 1));

  b.SetInsertPoint(passing);
  const auto ofNext = [&](llvm::Type* type, size_t offset) {
    return b.CreateLoad(type, values.offsetBy(next, offset));
  };
  llvm::Value* startsRound =
      why == Stop::End ? b.getFalse() : b.CreateIsNull(ofNext(b.getInt32Ty(), offsetof(Wave, index)));
  b.CreateStore(b.CreateSelect(startsRound, b.getInt32(Relay::kEitherStop), b.getInt32(bitOf(why))), stops);
  b.CreateStore(next, values.offsetBy(group, offsetof(Group, relay) + offsetof(Relay, runner)));
  llvm::CallInst* jump = call(b, body, {next, ofNext(b.getPtrTy(), offsetof(Wave, frame)), group});
  jump->setTailCallKind(llvm::CallInst::TCK_MustTail);
  b.CreateRet(jump);
  b.SetInsertPoint(returning);
}

}  // namespace

llvm::Function& emitEntry(const Plan& plan, llvm::Module& module) {
  // The first in the module is at the start of the code.
  llvm::Function& entry = declare(module, "entry", llvm::Function::ExternalLinkage);
  llvm::Function& body = declare(module, "body", llvm::Function::InternalLinkage);
  body.setCallingConv(llvm::CallingConv::PreserveNone);

  llvm::IRBuilder<> b(llvm::BasicBlock::Create(module.getContext(), "", &entry));
  llvm::Value* floatMode = plan.zeroesDenormals ? b.CreateAlloca(b.getInt32Ty()) : nullptr;
  const auto setFloatMode = [&](uint32_t mode) {
    if (floatMode == nullptr) return;
    b.CreateStore(b.getInt32(mode), floatMode);
    b.CreateIntrinsic(llvm::Intrinsic::x86_sse_ldmxcsr, {}, {floatMode});
  };
  setFloatMode(engine::kDefaultFloatMode | engine::kDenormalsAreZeros);
  llvm::Value* stop = call(b, body, {entry.getArg(0), entry.getArg(1), entry.getArg(2)});
  setFloatMode(engine::kDefaultFloatMode);
  b.CreateRet(stop);
  return body;
}

void emitStop(Values& values, Stop why) {
  if ((Relay::kEitherStop & bitOf(why)) != 0) emitPassingOn(values, why);
  values.builder().CreateRet(values.builder().getInt32(static_cast<uint32_t>(why)));
}

}  // namespace wavetank::compiler
