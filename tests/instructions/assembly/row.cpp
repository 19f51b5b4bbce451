#include "instructions/assembly/row.h"

#include <fmt/core.h>

#include <algorithm>

namespace wavetank::test {

std::vector<Batch> makeBatches() {
  constexpr size_t kRowsInBatch = 32;
  std::vector<Batch> batches;
  for (const auto addRows : {addScalarRows, addIntegerRows, addFloatRows, addCompareRows, addPackedRows,
                             addLaneRows, addMemoryRows, addAtomicRows, addOlderGpuRows, addGfx942Rows}) {
    Rows family;
    addRows(family);
    const auto first = static_cast<ptrdiff_t>(batches.size());
    for (Row& row : family) {
      auto batch = std::find_if(batches.begin() + first, batches.end(), [&](const Batch& open) {
        const Row& other = open.rows.front();
        return open.rows.size() < kRowsInBatch && other.mode == row.mode &&
               other.usesMemory == row.usesMemory && other.gpu == row.gpu;
      });
      if (batch == batches.end()) batch = batches.insert(batch, {fmt::format("batch{}", batches.size()), {}});
      batch->rows.push_back(std::move(row));
    }
  }
  return batches;
}

Row memoryRow(const std::string& text, decltype(Row::reference) reference, decltype(Row::prepare) prepare) {
  Row row{text, std::move(reference), std::move(prepare)};
  row.usesMemory = true;
  return row;
}

std::string registerName(char file, int number, int width) {
  if (width <= 32) return fmt::format("{}{}", file, number);
  return fmt::format("{}[{}:{}]", file, number, number + width / 32 - 1);
}

u64 readVector(const Wave& wave, int number, int lane, int width) {
  return wave.v[number][lane] | (width > 32 ? u64{wave.v[number + 1][lane]} << 32 : 0);
}

u64 readScalar(const Wave& wave, int number, int width) {
  const u32* words = &wave.s[number - kFirstScalar];
  return words[0] | (width > 32 ? u64{words[1]} << 32 : 0);
}

void writeVector(Wave& wave, int number, int lane, int width, u64 value) {
  wave.v[number][lane] = static_cast<u32>(value);
  if (width > 32) wave.v[number + 1][lane] = value >> 32;
}

void writeScalar(Wave& wave, int number, int width, u64 value) {
  u32* words = &wave.s[number - kFirstScalar];
  words[0] = static_cast<u32>(value);
  if (width > 32) words[1] = value >> 32;
}

}  // namespace wavetank::test
