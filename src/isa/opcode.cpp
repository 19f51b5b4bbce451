#include "isa/opcode.h"

#include <algorithm>
#include <utility>

#include "isa/opcode_table.h"
#include "isa/target.h"
#include "support/error.h"

namespace wavetank::isa {

void OpcodeTable::add(Encoding encoding, const Row& row, std::string_view prefix) {
  const std::string name = std::string(prefix).append(row.name);
  opcodes.push_back({.encoding = encoding,
                     .number = row.number,
                     .index = static_cast<uint16_t>(opcodes.size()),
                     .name = name,
                     .commonName = name,
                     .types = row.types,
                     .flags = row.flags,
                     .gpus = row.gpus});
}

void OpcodeTable::add(Encoding encoding, std::span<const Row> rows, std::string_view prefix, GpuSet gpus) {
  for (Row row : rows) {
    row.gpus &= gpus;
    if (row.gpus != 0) add(encoding, row, prefix);
  }
}

void OpcodeTable::rename(GpuSet gpus, std::string_view commonName, std::string_view name) {
  const auto original = std::ranges::find(opcodes, commonName, &Opcode::name);
  require(original != opcodes.end(), "there is no such instruction to rename");
  Opcode renamed = *original;
  original->gpus &= ~gpus;
  renamed.gpus &= gpus;
  renamed.name = name;
  renamed.index = static_cast<uint16_t>(opcodes.size());
  opcodes.push_back(std::move(renamed));
}

// The tables are never destroyed: waves may still be running while the program exits.
std::span<const Opcode> allOpcodes() {
  static const OpcodeTable* const kTable = [] {
    auto* table = new OpcodeTable;
    addScalarOpcodes(*table);
    addVectorOpcodes(*table);
    addMatrixOpcodes(*table);
    addMemoryOpcodes(*table);
    addGraphicsOpcodes(*table);
    return table;
  }();
  return kTable->opcodes;
}

Gpu::Gpu(std::string_view name, GpuSet self) : name_(name), self_(self) {
  for (const Opcode& opcode : allOpcodes()) {
    if (!has(opcode.gpus)) continue;
    auto& opcodes = opcodes_[static_cast<size_t>(opcode.encoding)];
    if (opcodes.size() <= opcode.number) opcodes.resize(opcode.number + 1);
    require(opcodes[opcode.number] == nullptr, "two instructions share an opcode");
    opcodes[opcode.number] = &opcode;
  }
}

std::span<const Gpu> knownGpus() {
  static const auto* const kGpus = new std::vector<Gpu>{
      {"gfx90a", kGfx90a}, {"gfx942", kGfx942}, {"gfx908", kGfx908},
      {"gfx906", kGfx906}, {"gfx900", kGfx900}, {"gfx803", kGfx803},
  };
  return *kGpus;
}

const Gpu& gpuNamed(std::string_view name) {
  for (const Gpu& gpu : knownGpus()) {
    if (gpu.name() == baseGpu(name)) return gpu;
  }
  throw Error("cannot decode machine code for " + std::string(name));
}

}  // namespace wavetank::isa
