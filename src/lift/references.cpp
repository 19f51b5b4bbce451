#include "lift/references.h"

#include <map>

#include "isa/relocate.h"
#include "lift/semantics.h"

namespace wavetank::lift {
namespace {

using isa::Instruction;

// Follows the compiler's way to an address: s_getpc_b64, then s_add_u32 of a literal to the low word.
// Blocks are seen in address order, so an address that is computed before a loop is known within it.
class Scanner {
 public:
  References scan(const Routine& routine) {
    for (const auto& [address, block] : routine.blocks) {
      uint64_t pc = address;
      for (const Instruction& instruction : block.instructions) {
        see(instruction, pc);
        pc += instruction.size;
      }
    }
    return std::move(found_);
  }

 private:
  void see(const Instruction& in, uint64_t pc) {
    if (in.opcode->has(isa::kCalls)) seeCall(in, pc);
    if (!in.dst) return;
    if (!in.dst.isScalarRegister()) return seeLaneResult(in);
    if (semanticsOf(*in.opcode)->role == Role::ReadsPc) {
      addresses_[in.dst.code] = pc + in.size;
    } else if (!addresses_.empty() && !follows(in)) {
      addresses_.erase(addresses_.lower_bound(in.dst.code),
                       addresses_.lower_bound(in.dst.code + registerCount(in.dst.type)));
    }
  }

  void seeCall(const Instruction& in, uint64_t pc) {
    if (in.src[0].type == isa::OperandType::Label) {
      found_.computed.insert(in.target(pc));
      found_.called.insert(in.target(pc));
    } else if (const auto known = addresses_.find(in.src[0].code); known != addresses_.end()) {
      found_.called.insert(known->second);
    } else {
      found_.callsUnknownAddress = true;
    }
  }

  // A single lane is only a place to spill to.
  void seeLaneResult(const Instruction& in) {
    for (const isa::Operand& source : in.src) {
      const auto known = source ? addresses_.find(source.code) : addresses_.end();
      if (known != addresses_.end() && in.opcode->name != "v_writelane_b32")
        found_.givenToLanes.insert(known->second);
    }
  }

  bool follows(const Instruction& in) {
    const auto known = addresses_.find(in.src[0].code);
    const std::optional<uint64_t> distance = isa::constantBits(in.src[1], in.literal);
    if (known == addresses_.end() || !distance || in.opcode->name != "s_add_u32") return false;
    const uint64_t address = known->second + int64_t{static_cast<int32_t>(*distance)};
    addresses_[in.dst.code] = address;
    found_.computed.insert(address);
    return true;
  }

  References found_;
  std::map<uint32_t, uint64_t> addresses_;  // by the first register of the pair that holds each
};

}  // namespace

References findReferences(const Routine& routine) { return Scanner().scan(routine); }

std::set<uint64_t> callableFunctions(const isa::CodeObject& object) {
  std::set<uint64_t> callable;
  for (const isa::Symbol& function : object.functions()) callable.insert(function.address);
  for (const isa::Kernel& kernel : object.kernels()) callable.erase(kernel.entryAddress);
  return callable;
}

std::vector<uint64_t> findPointedToFunctions(const isa::CodeObject& object) {
  const std::vector<uint64_t> inData = isa::pointerTargets(isa::ElfFile(object.file()));
  std::set<uint64_t> targets(inData.begin(), inData.end());
  const Code code = codeOf(object);
  for (const isa::Symbol& function : object.functions()) {
    const References references = findReferences(discover(code, function.address, Reach::Everything));
    for (const uint64_t address : references.computed) {
      if (!references.called.contains(address) || references.givenToLanes.contains(address))
        targets.insert(address);
    }
  }
  std::vector<uint64_t> functions;
  for (const uint64_t address : callableFunctions(object)) {
    if (targets.contains(address)) functions.push_back(address);
  }
  return functions;
}

}  // namespace wavetank::lift
