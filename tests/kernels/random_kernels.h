// What generated kernels are built on, and how they are checked.
#pragma once

#include <cmath>

#include "kernels/harness.h"

namespace wavetank::test {

constexpr u32 kTableWords = 4096;
constexpr u32 kOwnWords = 8;

struct Inputs {
  u32 x, y;  // in the group
  u32 id;    // in the grid
  u32 group;
  u32 count;  // of work-items in the grid
  u32 argument;
  const u32* __restrict__ table;
  u32* __restrict__ own;  // kOwnWords for each work-item

  ANYWHERE u32 load(u32 index) const { return table[index % kTableWords]; }
  ANYWHERE u32 loadByte(u32 index) const { return reinterpret_cast<const u8*>(table)[index % kTableWords]; }
  ANYWHERE u32 loadIfWithin(u32 index) const { return index < kTableWords ? table[index] : 1; }
  ANYWHERE u32& slot(u32 index) const { return own[index % kOwnWords * count + id]; }
};

// These give a meaning to what C++ leaves undefined, and hide the payloads of NaNs.
template <class T>
ANYWHERE T quotient(T a, T b) {
  return b == 0 ? a : a / b;
}

template <class T>
ANYWHERE u32 truncated(T value) {
  return value > -2e9F && value < 2e9F ? static_cast<int>(value) : 5;
}

ANYWHERE inline u32 bitsOf(float value) { return value == value ? __builtin_bit_cast(u32, value) : 1; }
ANYWHERE inline u64 bitsOf(double value) { return value == value ? __builtin_bit_cast(u64, value) : 1; }
ANYWHERE inline u32 mix(u32 sum, u64 value) {
  return (sum * 31 + static_cast<u32>(value)) * 33 + (value >> 32);
}

using RandomFunction = u32 (*)(const Inputs&);
using RandomKernel = void (*)(const u32*, u32*, u32*, u32);

template <RandomFunction kFunction>
__global__ void runRandomFunction(const u32* __restrict__ table, u32* __restrict__ own, u32* __restrict__ out,
                                  u32 argument) {
  const u32 size = blockDim.x * blockDim.y;
  const u32 id = blockIdx.x * size + threadIdx.y * blockDim.x + threadIdx.x;
  out[id] = kFunction({threadIdx.x, threadIdx.y, id, blockIdx.x, gridDim.x * size, argument, table, own});
}

inline void checkRandomKernel(RandomFunction function, RandomKernel kernel) {
  constexpr u32 kGroups = 6;
  std::vector<u32> table(kTableWords);
  for (u32 n = 0; n < kTableWords; ++n) table[n] = scramble(n) >> n % 4 * 8;
  const DeviceArray<u32> deviceTable(table);
  for (const dim3 shape : {dim3(128), dim3(83), dim3(16, 8), dim3(5, 21)}) {
    const u32 size = volume(shape);
    const u32 count = kGroups * size;
    const u32 argument = scramble(size) >> shape.x % 29;
    std::vector<u32> own(kOwnWords * count, 3);
    const DeviceArray<u32> deviceOwn(own);
    const DeviceArray<u32> out(count);
    kernel<<<kGroups, shape>>>(deviceTable.data(), deviceOwn.data(), out.data(), argument);
    expectEach(shapeText(shape) + " result", out.read(), [&](u32 id) {
      const dim3 item = positionOf(id % size, shape);
      return function({item.x, item.y, id, id / size, count, argument, table.data(), own.data()});
    });
    expectSame(shapeText(shape) + " memory", deviceOwn.read(), own);
  }
}

template <RandomFunction kFunction>
void addRandomKernel(const char* name) {
  addTest(name, [] { checkRandomKernel(kFunction, runRandomFunction<kFunction>); });
}

}  // namespace wavetank::test
