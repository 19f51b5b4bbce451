#include "lift/routine.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "isa/elf_file.h"
#include "isa/target.h"
#include "lift/references.h"
#include "lift/semantics.h"

namespace wavetank::lift {
namespace {

using isa::Instruction;

class Explorer {
 public:
  Explorer(const Code& code, Reach reach, Routine& routine, std::set<uint64_t> elsewhere = {})
      : code_(code), reach_(reach), routine_(routine), elsewhere_(std::move(elsewhere)) {}

  void run() {
    pending_.insert(routine_.start);
    while (!pending_.empty()) {
      const uint64_t address = pending_.extract(pending_.begin()).value();
      if (!splitAt(address)) read(address);
    }
    if (usesIndexing_) {
      for (auto& [address, block] : routine_.blocks) refuseUnknownIndexing(block);
    }
  }

 private:
  void visit(uint64_t address) {
    routine_.startIsBranchTarget |= address == routine_.start;
    if (!routine_.blocks.contains(address)) pending_.insert(address);
  }

  // A branch into the middle of an instruction splits nothing: it gets a block of its own.
  bool splitAt(uint64_t address) {
    const auto after = routine_.blocks.upper_bound(address);
    if (after == routine_.blocks.begin()) return false;
    auto& [start, head] = *std::prev(after);
    auto first = head.instructions.begin();
    uint64_t pc = start;
    while (first != head.instructions.end() && pc < address) pc += (first++)->size;
    if (pc != address || first == head.instructions.end()) return false;
    routine_.blocks[address] = {{first, head.instructions.end()}, head.refused, false, head.next};
    head.instructions.erase(first, head.instructions.end());
    head.refused.reset();
    head.next = address;
    return true;
  }

  uint64_t nextLeader(uint64_t address) const {
    const auto block = routine_.blocks.upper_bound(address);
    const auto pending = pending_.upper_bound(address);
    return std::min(block == routine_.blocks.end() ? UINT64_MAX : block->first,
                    pending == pending_.end() ? UINT64_MAX : *pending);
  }

  void read(uint64_t address) {
    CodeBlock& block = routine_.blocks[address];
    block.isElsewhere = elsewhere_.contains(address);
    if (block.isElsewhere) return;
    const uint64_t limit = nextLeader(address);
    isa::Bytes bytes = address % 4 == 0 ? code_.at(address) : isa::Bytes{};
    while (!bytes.empty()) {
      const Instruction instruction = isa::decode(*code_.gpu, bytes);
      if (!canRun(instruction)) {
        block.refused = instruction;
        // After an undecodable word, it is not known where the next instruction starts.
        const bool hasNext = instruction.opcode != nullptr && bytes.size() > instruction.size;
        if (reach_ == Reach::Everything && hasNext && goesOn(instruction)) visit(address + instruction.size);
        return;
      }
      block.instructions.push_back(instruction);
      const Semantics& semantics = *semanticsOf(*instruction.opcode);
      usesIndexing_ |= semantics.role == Role::StartsIndexing;
      routine_.setsMode |= semantics.role == Role::SetsMode;
      if (instruction.opcode->has(isa::kBranches)) visit(instruction.target(address));
      if (!goesOn(instruction)) return;
      address += instruction.size;
      bytes = bytes.subspan(instruction.size);
      if (!bytes.empty() && (address >= limit || instruction.opcode->has(isa::kBranches))) {
        block.next = address;
        visit(address);
        return;
      }
    }
  }

  bool goesOn(const Instruction& instruction) const {
    if (instruction.opcode->has(isa::kCalls)) return reach_ == Reach::Everything;
    return !instruction.opcode->has(isa::kStops) || isDebugTrap(instruction);
  }

  // Which operands are indexed must be known when they are lifted, so indexing ends within its block.
  static void refuseUnknownIndexing(CodeBlock& block) {
    auto start = block.instructions.end();
    for (auto at = block.instructions.begin(); at != block.instructions.end(); ++at) {
      const Role role = semanticsOf(*at->opcode)->role;
      if (role == Role::StartsIndexing && start == block.instructions.end()) start = at;
      if (role == Role::EndsIndexing) start = block.instructions.end();
      const bool crossesLanes = role == Role::IgnoresIndexing || at->form == isa::Form::Dpp;
      if (start != block.instructions.end() && (crossesLanes || at->opcode->has(isa::kCalls))) break;
    }
    if (start == block.instructions.end()) return;
    block.refused = *start;
    block.instructions.erase(start, block.instructions.end());
    block.next.reset();
  }

  const Code& code_;
  Reach reach_;
  Routine& routine_;
  std::set<uint64_t> elsewhere_;
  std::set<uint64_t> pending_;
  bool usesIndexing_ = false;
};

}  // namespace

Code codeOf(const isa::CodeObject& object) {
  // Compilers end a function with no instruction where they know that no wave gets that far.
  const auto toEndOfFunction = [&object](uint64_t address) {
    const isa::Bytes bytes = object.codeAt(address);
    const auto& functions = object.functions();
    const auto after = std::ranges::upper_bound(functions, address, {}, &isa::Symbol::address);
    if (after == functions.begin()) return bytes;
    const isa::Symbol& function = *std::prev(after);
    const uint64_t offset = address - function.address;
    return offset < function.size ? bytes.first(std::min(bytes.size(), function.size - offset)) : bytes;
  };
  const isa::Gpu& gpu = isa::gpuNamed(object.gpu());
  const std::string target = isa::targetName(isa::ElfFile(object.file()).header());
  return {&gpu, toEndOfFunction, [&object] { return findPointedToFunctions(object); },
          gpu.has(isa::kSramEcc) && target.find(":sramecc-") == std::string::npos};
}

Routine discover(const Code& code, uint64_t start, Reach reach) {
  Routine routine;
  routine.start = start;
  Explorer(code, reach, routine).run();
  return routine;
}

Routine discoverUpToCalls(const Code& code, uint64_t start) {
  constexpr size_t kFewCalls = 3;
  Routine whole = discover(code, start, Reach::OneFunction);
  std::set<uint64_t> calls;
  std::vector<std::pair<uint64_t, uint64_t>> branches;
  for (const auto& [address, block] : whole.blocks) {
    for (uint64_t pc = address; const Instruction& instruction : block.instructions) {
      if (instruction.opcode->has(isa::kCalls))
        calls.insert(pc);
      else if (instruction.opcode->has(isa::kBranches))
        branches.emplace_back(pc, instruction.target(pc));
      pc += instruction.size;
    }
  }
  if (calls.size() <= kFewCalls) return whole;
  std::set<uint64_t> elsewhere;
  for (const auto& [from, to] : branches) {
    const auto call = calls.upper_bound(from);
    if (call != calls.end() && *call < to && to != start) elsewhere.insert(to);
  }
  Routine part;
  part.start = start;
  Explorer(code, Reach::OneFunction, part, std::move(elsewhere)).run();
  return part;
}

}  // namespace wavetank::lift
