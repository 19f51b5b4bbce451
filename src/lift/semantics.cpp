#include "lift/semantics.h"

#include <algorithm>
#include <vector>

#include "support/error.h"

namespace wavetank::lift {
namespace {

struct Meanings {
  Meanings() {
    for (const auto addFamily : {addControl, addScalar, addInteger, addSmallInteger, addFloating, addDivision,
                                 addConversions, addComparisons, addCrossLane, addMatrix, addScalarMemory,
                                 addVectorMemory, addLocalMemory, addFormatLoads, addGridBarrier}) {
      addFamily(table);
    }
    for (const isa::Opcode& opcode : isa::allOpcodes()) byIndex.push_back(table.find(opcode.commonName));
  }

  SemanticsTable table;
  std::vector<const Semantics*> byIndex;
};

bool belongsToTrapHandler(const isa::Operand& operand) {
  if (registerCount(operand.type) == 0) return false;
  return (operand.code >= isa::kFirstTrapTemporary && operand.code < isa::kM0) ||
         operand.code == isa::kExitingWaveId;
}

}  // namespace

void SemanticsTable::add(std::string_view names, const Semantics& semantics) {
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(' '));
    require(byName_.emplace(name, semantics).second, "an instruction has two meanings");
    names.remove_prefix(std::min(names.size(), name.size() + 1));
  }
}

const Semantics* SemanticsTable::find(const std::string& name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : &found->second;
}

const Semantics* semanticsOf(const isa::Opcode& opcode) {
  // Never destroyed: waves may still be running while the program exits.
  static const Meanings* const kMeanings = new Meanings;
  return kMeanings->byIndex[opcode.index];
}

bool canRun(const isa::Instruction& in) {
  if (in.opcode == nullptr || in.gds != (in.opcode->name == "ds_gws_barrier")) return false;
  const Semantics* semantics = semanticsOf(*in.opcode);
  if (semantics == nullptr || (semantics->accepts != nullptr && !semantics->accepts(in))) return false;
  return std::ranges::none_of(in.src, belongsToTrapHandler) && !belongsToTrapHandler(in.dst) &&
         !belongsToTrapHandler(in.carryOut) && !belongsToTrapHandler(in.base) &&
         !belongsToTrapHandler(in.scalarOffset);
}

bool isDebugTrap(const isa::Instruction& instruction) {
  constexpr uint16_t kDebugTrapId = 3;
  return instruction.immediate == kDebugTrapId && instruction.opcode->name == "s_trap";
}

}  // namespace wavetank::lift
