// The table that gives instructions their meaning. Each family's file fills in its part, by mnemonic.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "isa/instruction.h"

namespace wavetank::lift {

class Wave;

using Action = std::function<void(Wave&, const isa::Instruction&)>;

// What must be known of an instruction before any is lifted.
enum class Role : uint8_t { None, SetsMode, StartsIndexing, EndsIndexing, IgnoresIndexing, ReadsPc };

struct Semantics {
  Action action;
  bool (*accepts)(const isa::Instruction&) = nullptr;  // if only some operands are supported
  Role role = Role::None;
};

class SemanticsTable {
 public:
  // `names` are separated by spaces.
  void add(std::string_view names, const Semantics& semantics);
  void add(std::string_view names, Action action) { add(names, Semantics{std::move(action)}); }

  const Semantics* find(const std::string& name) const;

 private:
  std::unordered_map<std::string, Semantics> byName_;
};

void addControl(SemanticsTable& table);
void addScalar(SemanticsTable& table);
void addInteger(SemanticsTable& table);
void addSmallInteger(SemanticsTable& table);
void addFloating(SemanticsTable& table);
void addDivision(SemanticsTable& table);
void addConversions(SemanticsTable& table);
void addComparisons(SemanticsTable& table);
void addCrossLane(SemanticsTable& table);
void addMatrix(SemanticsTable& table);
void addScalarMemory(SemanticsTable& table);
void addVectorMemory(SemanticsTable& table);
void addLocalMemory(SemanticsTable& table);
void addFormatLoads(SemanticsTable& table);
void addGridBarrier(SemanticsTable& table);

// Null if it has none.
const Semantics* semanticsOf(const isa::Opcode& opcode);

bool canRun(const isa::Instruction& instruction);

// The one trap that a wave survives, when no debugger is attached.
bool isDebugTrap(const isa::Instruction& instruction);

}  // namespace wavetank::lift
