#include "compiler/backend.h"

#include <fmt/core.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <fstream>
#include <map>

#include "compiler/function_code.h"
#include "compiler/link.h"
#include "ir/print.h"
#include "ir/serialize.h"
#include "support/error.h"

namespace wavetank::compiler {
namespace {

using engine::VectorExtension;

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";

// A level, not the exact processor, so that machines which share a cache can share its code.
llvm::TargetMachine& machineFor(VectorExtension extension) {
  static std::map<VectorExtension, std::unique_ptr<llvm::TargetMachine>> machines;
  std::unique_ptr<llvm::TargetMachine>& machine = machines[extension];
  if (machine != nullptr) return *machine;
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(kTriple, error);
  if (target == nullptr) throw Error(error);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  const bool avx512 = extension == VectorExtension::Avx512;
  // Where there is only AVX2, two fixed shuffles are often quicker than one by a vector of indices.
  const char* tuning =
      avx512 ? "+fast-gather,-prefer-256-bit" : "+fast-gather,-fast-variable-crosslane-shuffle";
  // Code that only stands in for AVX-512's need not be quick.
  const auto level = extension == VectorExtension::Avx512OnAvx2 ? llvm::CodeGenOptLevel::None
                                                                : llvm::CodeGenOptLevel::Default;
  machine.reset(target->createTargetMachine(kTriple, avx512 ? "x86-64-v4" : "x86-64-v3", tuning, options,
                                            llvm::Reloc::PIC_, llvm::CodeModel::Small, level));
  return *machine;
}

// The IR is optimised already. Two passes tidy up after the emitter; a full pipeline takes far longer.
std::string emitObject(llvm::TargetMachine& machine, llvm::Module& module) {
  llvm::legacy::PassManager passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createDeadCodeEliminationPass());
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    throw Error("this LLVM cannot write x86-64 code");
  }
  passes.run(module);
  return std::string(object.str());
}

llvm::Value* spelledOutPermute(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* both = llvm::concatenateVectors(builder, {call.getArgOperand(0), call.getArgOperand(2)});
  llvm::Value* picks = builder.CreateAnd(call.getArgOperand(1), 31);
  llvm::Value* result = llvm::PoisonValue::get(call.getType());
  for (uint64_t lane = 0; lane < 16; lane++) {
    llvm::Value* picked = builder.CreateExtractElement(both, builder.CreateExtractElement(picks, lane));
    result = builder.CreateInsertElement(result, picked, lane);
  }
  return result;
}

// The emitter names one instruction of AVX-512, and hides masks behind empty assembly. LLVM can split the
// rest.
void dropAvx512(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const bool isPermute =
        call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::x86_avx512_vpermi2var_d_512;
    if (call == nullptr || (!isPermute && !call->isInlineAsm())) continue;
    call->replaceAllUsesWith(isPermute ? spelledOutPermute(*call) : call->getArgOperand(0));
    call->eraseFromParent();
  }
}

class Dump {
 public:
  explicit Dump(const std::string& function) {
    if (const char* folder = std::getenv("WAVETANK_DUMP"))
      stem_ = fmt::format("{}/{:016x}", folder, std::hash<std::string>()(function));
  }

  void write(std::string_view extension, llvm::function_ref<std::string()> contents) const {
    if (!stem_.empty()) std::ofstream(fmt::format("{}.{}", stem_, extension), std::ios::binary) << contents();
  }

 private:
  std::string stem_;
};

}  // namespace

engine::jit::MachineCode compile(const engine::jit::Request& request) {
  const Dump dump(request.function);
  const ir::Function function = ir::deserialize(request.function);
  dump.write("ir", [&] { return ir::print(function); });
  const Plan plan = makePlan(function, request);

  llvm::TargetMachine& machine = machineFor(request.extension);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("kernel", context);
  module.setTargetTriple(kTriple);
  module.setDataLayout(machine.createDataLayout());
  const llvm::Function& entry = emitFunction(plan, module);
  std::string text;
  llvm::raw_string_ostream stream(text);
  dump.write("ll", [&] { return stream << module, std::exchange(text, {}); });
  if (llvm::verifyFunction(entry, &stream))
    throw Error(fmt::format("internal error: {}", text.substr(0, 500)));

  if (request.extension == VectorExtension::Avx512OnAvx2) {
    link(emitObject(machineFor(VectorExtension::Avx512), *llvm::CloneModule(module)));
    for (llvm::Function& each : module) dropAvx512(each);
  }
  std::string object = emitObject(machine, module);
  dump.write("o", [&] { return object; });
  return {link(object), plan.slots.frameBytes};
}

}  // namespace wavetank::compiler
