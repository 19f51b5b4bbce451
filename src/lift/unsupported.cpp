// Finds what cannot run, by walking the call graph without lifting anything.

#include <map>
#include <set>
#include <utility>

#include "isa/disassemble.h"
#include "lift/lift.h"
#include "lift/program.h"
#include "lift/semantics.h"

namespace wavetank::lift {
namespace {

using isa::Instruction;

struct Summary {
  std::set<std::string> unsupported;
  std::set<uint64_t> references;  // the addresses that it computes from its own
  bool callsUnknownAddress = false;
};

// Follows the compiler's way to an address: s_getpc_b64, then s_add_u32 of a literal to the low word.
// Blocks are seen in address order, so an address that is computed before a loop is known within it.
class Scanner {
 public:
  Summary scan(const Routine& routine) {
    for (const auto& [address, block] : routine.blocks) {
      uint64_t pc = address;
      for (const Instruction& instruction : block.instructions) {
        see(instruction, pc);
        pc += instruction.size;
      }
      if (!block.refused) continue;
      const isa::Opcode* opcode = block.refused->opcode;
      summary_.unsupported.insert(opcode != nullptr ? opcode->name : isa::toText(*block.refused));
    }
    return std::move(summary_);
  }

 private:
  void see(const Instruction& in, uint64_t pc) {
    if (in.opcode->has(isa::kCalls)) {
      if (in.src[0].type == isa::OperandType::Label) {
        summary_.references.insert(in.target(pc));
      } else if (!addresses_.contains(in.src[0].code)) {
        summary_.callsUnknownAddress = true;
      }
    }
    if (!in.dst || !in.dst.isScalarRegister()) return;
    if (semanticsOf(*in.opcode)->role == Role::ReadsPc) {
      addresses_[in.dst.code] = pc + in.size;
    } else if (!addresses_.empty() && !follows(in)) {
      addresses_.erase(addresses_.lower_bound(in.dst.code),
                       addresses_.lower_bound(in.dst.code + registerCount(in.dst.type)));
    }
  }

  bool follows(const Instruction& in) {
    const auto known = addresses_.find(in.src[0].code);
    const std::optional<uint64_t> distance = isa::constantBits(in.src[1], in.literal);
    if (known == addresses_.end() || !distance || in.opcode->name != "s_add_u32") return false;
    const uint64_t address = known->second + int64_t{static_cast<int32_t>(*distance)};
    addresses_[in.dst.code] = address;
    summary_.references.insert(address);
    return true;
  }

  Summary summary_;
  std::map<uint32_t, uint64_t> addresses_;  // by the first register of the pair that holds each
};

class CallGraph {
 public:
  explicit CallGraph(const isa::CodeObject& object) : code_(codeOf(object)) {
    for (const isa::Symbol& function : object.functions()) callable_.insert(function.address);
    for (const isa::Kernel& kernel : object.kernels()) callable_.erase(kernel.entryAddress);
  }

  // A call through a pointer may reach any function.
  std::set<std::string> unsupportedFrom(uint64_t start) {
    std::set<std::string> unsupported;
    std::set<uint64_t> seen{start};
    std::vector<uint64_t> pending{start};
    const auto reach = [&](const std::set<uint64_t>& addresses) {
      for (const uint64_t address : addresses) {
        if (seen.insert(address).second) pending.push_back(address);
      }
    };
    bool reachedAll = false;
    while (!pending.empty()) {
      const Summary& summary = summaryOf(pending.back());
      pending.pop_back();
      unsupported.insert(summary.unsupported.begin(), summary.unsupported.end());
      reach(summary.references);
      if (summary.callsUnknownAddress && !std::exchange(reachedAll, true)) reach(callable_);
    }
    return unsupported;
  }

 private:
  // An address of data has no code, and so nothing unsupported.
  const Summary& summaryOf(uint64_t address) {
    const auto [found, isNew] = summaries_.try_emplace(address);
    if (isNew) found->second = Scanner().scan(discover(code_, address, Reach::Everything));
    return found->second;
  }

  Code code_;
  std::set<uint64_t> callable_;
  std::map<uint64_t, Summary> summaries_;
};

}  // namespace

std::vector<std::vector<std::string>> findUnsupported(const isa::CodeObject& object) {
  CallGraph graph(object);
  std::vector<std::vector<std::string>> result;
  for (const isa::Kernel& kernel : object.kernels()) {
    std::set<std::string> names = graph.unsupportedFrom(kernel.entryAddress);
    if (const std::string_view setting = unsupportedSetting(kernel.descriptor); !setting.empty())
      names.emplace(setting);
    result.emplace_back(names.begin(), names.end());
  }
  return result;
}

}  // namespace wavetank::lift
