// How the files that list the opcodes hand in their rows.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "isa/opcode.h"

namespace wavetank::isa {

struct Row {
  uint16_t number = 0;
  std::string_view name;
  Signature types{};
  uint32_t flags = 0;
  GpuSet gpus = kEveryGpu;
};

struct OpcodeTable {
  // Families that recur, such as the atomics, are listed once and added under each prefix.
  void add(Encoding encoding, std::span<const Row> rows, std::string_view prefix = "",
           GpuSet gpus = kEveryGpu);
  void add(Encoding encoding, const Row& row, std::string_view prefix = "");

  // Gives an instruction that has been added another name on some GPUs.
  void rename(GpuSet gpus, std::string_view commonName, std::string_view name);

  std::vector<Opcode> opcodes;
};

void addScalarOpcodes(OpcodeTable& table);
void addVectorOpcodes(OpcodeTable& table);
void addMatrixOpcodes(OpcodeTable& table);
void addMemoryOpcodes(OpcodeTable& table);
void addGraphicsOpcodes(OpcodeTable& table);

}  // namespace wavetank::isa
