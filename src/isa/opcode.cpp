#include "isa/opcode.h"

#include <utility>

#include "isa/opcode_table.h"
#include "support/error.h"

namespace wavetank::isa {

void OpcodeTable::add(Encoding encoding, const Row& row, std::string_view prefix) {
  opcodes.push_back({.encoding = encoding,
                     .number = row.number,
                     .index = static_cast<uint16_t>(opcodes.size()),
                     .name = std::string(prefix).append(row.name),
                     .types = row.types,
                     .flags = row.flags,
                     .needs = row.needs});
}

void OpcodeTable::add(Encoding encoding, std::span<const Row> rows, std::string_view prefix) {
  for (const Row& row : rows) add(encoding, row, prefix);
}

// The tables are never destroyed: waves may still be running while the program exits.
std::span<const Opcode> allOpcodes() {
  static const OpcodeTable* const kTable = [] {
    auto* table = new OpcodeTable;
    addScalarOpcodes(*table);
    addVectorOpcodes(*table);
    addMemoryOpcodes(*table);
    return table;
  }();
  return kTable->opcodes;
}

Gpu::Gpu(std::string_view name, uint32_t features) : name_(name), features_(features) {
  for (const Opcode& opcode : allOpcodes()) {
    if (!has(opcode.needs)) continue;
    auto& opcodes = opcodes_[static_cast<size_t>(opcode.encoding)];
    if (opcodes.size() <= opcode.number) opcodes.resize(opcode.number + 1);
    require(opcodes[opcode.number] == nullptr, "two instructions share an opcode");
    opcodes[opcode.number] = &opcode;
  }
}

std::span<const Gpu> knownGpus() {
  static const auto* const kGpus = new std::vector<Gpu>{
      {"gfx90a", kDeepLearning | kMatrix | kCdna2},
  };
  return *kGpus;
}

const Gpu& gpuNamed(std::string_view name) {
  for (const Gpu& gpu : knownGpus()) {
    if (gpu.name() == name) return gpu;
  }
  throw Error("cannot decode machine code for " + std::string(name));
}

}  // namespace wavetank::isa
