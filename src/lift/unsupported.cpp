// Finds what cannot run, by walking the call graph without lifting anything.

#include <map>
#include <set>
#include <utility>

#include "isa/disassemble.h"
#include "lift/lift.h"
#include "lift/program.h"
#include "lift/references.h"

namespace wavetank::lift {
namespace {

struct Summary {
  std::set<std::string> unsupported;
  References references;
};

Summary summarize(const Routine& routine) {
  Summary summary{{}, findReferences(routine)};
  for (const auto& [address, block] : routine.blocks) {
    if (!block.refused) continue;
    const isa::Opcode* opcode = block.refused->opcode;
    summary.unsupported.insert(opcode != nullptr ? opcode->name : isa::toText(*block.refused));
  }
  return summary;
}

class CallGraph {
 public:
  explicit CallGraph(const isa::CodeObject& object)
      : code_(codeOf(object)), callable_(callableFunctions(object)) {}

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
      reach(summary.references.computed);
      if (summary.references.callsUnknownAddress && !std::exchange(reachedAll, true)) reach(callable_);
    }
    return unsupported;
  }

 private:
  // An address of data has no code, and so nothing unsupported.
  const Summary& summaryOf(uint64_t address) {
    const auto [found, isNew] = summaries_.try_emplace(address);
    if (isNew) found->second = summarize(discover(code_, address, Reach::Everything));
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
    std::set<std::string> names = graph.unsupportedFrom(firstInstruction(kernel));
    if (const std::string_view setting = unsupportedSetting(kernel.descriptor); !setting.empty())
      names.emplace(setting);
    result.emplace_back(names.begin(), names.end());
  }
  return result;
}

}  // namespace wavetank::lift
