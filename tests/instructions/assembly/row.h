// A row is a few instructions, and the host's account of what they do.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/values.h"
#include "instructions/assembly/wave.h"

namespace wavetank::test {

// The state before a row. It starts out random, with every lane active in the first half of the waves.
struct Case {
  Wave& wave;
  Memory& memory;
  Random& random;
  u32 index;
};

// The state after a row. It starts out as the state before.
struct Outcome {
  Wave& wave;
  Memory& memory;
  Wave& ignored;  // the bits that our sources leave undefined
};

// Graphics flushes f32 denormals and clears MODE.IEEE, which lets output modifiers act.
enum class FloatMode : u8 { Default, Graphics };

struct Row {
  std::string text;  // instructions, separated by "; "
  std::function<void(const Wave& in, Outcome out)> reference = {};
  std::function<void(Case)> prepare = {};
  Type result = Type::I32;  // of the elements of v[0:1], in active lanes
  Tolerance tolerance = {};
  u32 waves = 64;
  bool usesMemory = false;
  FloatMode mode = FloatMode::Default;
  bool approximate = false;
  std::string gpu = "gfx90a";
};

Row memoryRow(const std::string& text, decltype(Row::reference) reference, decltype(Row::prepare) prepare);

using Rows = std::vector<Row>;

void addScalarRows(Rows& rows);
void addIntegerRows(Rows& rows);
void addFloatRows(Rows& rows);
void addCompareRows(Rows& rows);
void addPackedRows(Rows& rows);
void addLaneRows(Rows& rows);
void addMemoryRows(Rows& rows);
void addAtomicRows(Rows& rows);
void addOlderGpuRows(Rows& rows);
void addGfx942Rows(Rows& rows);
void addGfx942AtomicRows(Rows& rows);

// Rows share a kernel, which branches to one of them, so that the JIT has few kernels to compile.
struct Batch {
  std::string kernel;
  Rows rows;  // all alike in `usesMemory`, `mode` and `gpu`
};

std::vector<Batch> makeBatches();

inline bool bit(u64 bits, u32 index) { return (bits >> index & 1) != 0; }
inline u64 withField(u64 bits, int offset, int width, u64 value) {
  return (bits & ~(lowBits(width) << offset)) | (value & lowBits(width)) << offset;
}

// A register, or a pair if the width is over 32.
std::string registerName(char file, int number, int width);
u64 readVector(const Wave& wave, int number, int lane, int width);
u64 readScalar(const Wave& wave, int number, int width);
void writeVector(Wave& wave, int number, int lane, int width, u64 value);
void writeScalar(Wave& wave, int number, int width, u64 value);

template <class Action>
void forActiveLanes(const Wave& wave, Action action) {
  for (int lane = 0; lane < kLanes; ++lane) {
    if (bit(wave.exec, lane)) action(lane);
  }
}

}  // namespace wavetank::test
