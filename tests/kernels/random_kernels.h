// What generated kernels are built on, and how they are checked.
#pragma once

#include <cmath>
#include <map>

#include "kernels/harness.h"

namespace wavetank::test {

constexpr u32 kTableWords = 4096;
constexpr u32 kOwnWords = 8;

// clang 15 divides unsigned numbers wrongly when it knows that their top bits are all set.
ANYWHERE inline u32 quotient(u32 a, u32 b) { return a / 2 / (b / 2 + 1); }
ANYWHERE inline u32 wrap(u32 a, u32 b) { return a % 0x10000 % b; }

// On the host, what each work-item offered at each of its exchanges. The host runs the whole grid again
// until these settle, so it needs no threads.
using Offers = std::map<u32, std::vector<u32>>;

struct Inputs {
  u32 x, y;
  u32 item;  // in the group
  u32 id;    // in the grid
  u32 group;
  u32 size;   // of a group
  u32 count;  // of work-items in the grid
  u32 argument;
  const u32* __restrict__ table;
  u32* __restrict__ own;  // kOwnWords for each work-item
  Offers* offers = nullptr;
  mutable u32 exchanges = 0;

  ANYWHERE u32 load(u32 index) const { return table[index % kTableWords]; }
  ANYWHERE u32 loadByte(u32 index) const { return reinterpret_cast<const u8*>(table)[index % kTableWords]; }
  ANYWHERE u32 loadIfWithin(u32 index) const { return index < kTableWords ? table[index] : 1; }
  ANYWHERE u32& slot(u32 index) const { return own[index % kOwnWords * count + id]; }

  // Every work-item of a group must reach these together.
  __device__ u32 throughLds(u32 value, u32 from) const {
    // Without volatile, clang 15 may sink the load past the second barrier.
    __shared__ volatile u32 values[128];
    values[item] = value;
    __syncthreads();
    value = values[wrap(from, size)];
    __syncthreads();
    return value;
  }
  __device__ u32 shuffle(u32 value, u32 from) const { return __shfl(value, wrap(from, lanes())); }
  __device__ u32 firstLane(u32 value) const { return __builtin_amdgcn_readfirstlane(value); }
  __device__ u64 ballot(bool value) const { return __ballot(value); }

  u32 throughLds(u32 value, u32 from) const { return offer(value)[id - item + wrap(from, size)]; }
  u32 shuffle(u32 value, u32 from) const { return offer(value)[id - item % kWave + wrap(from, lanes())]; }
  u32 firstLane(u32 value) const { return shuffle(value, 0); }
  u64 ballot(bool value) const {
    const u32* votes = offer(value) + id - item % kWave;
    u64 mask = 0;
    for (u32 lane = 0; lane < lanes(); ++lane) mask |= u64{votes[lane]} << lane;
    return mask;
  }

  ANYWHERE u32 lanes() const { return item / kWave < size / kWave ? kWave : size % kWave; }

  const u32* offer(u32 value) const {
    std::vector<u32>& values = (*offers)[exchanges++];
    values.resize(count);
    values[id] = value;
    return values.data();
  }
};

// These give a meaning to what C++ leaves undefined, and hide the payloads of NaNs.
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
  const u32 item = threadIdx.y * blockDim.x + threadIdx.x;
  const u32 id = blockIdx.x * size + item;
  out[id] = kFunction(
      {threadIdx.x, threadIdx.y, item, id, blockIdx.x, size, gridDim.x * size, argument, table, own});
}

inline void checkRandomKernel(RandomFunction function, RandomKernel kernel, dim3 shape) {
  constexpr u32 kGroups = 6;
  const u32 size = volume(shape);
  const u32 count = kGroups * size;
  const u32 argument = scramble(size) >> shape.x % 29;
  std::vector<u32> table(kTableWords);
  for (u32 n = 0; n < kTableWords; ++n) table[n] = scramble(n) >> n % 4 * 8;

  std::vector<u32> own;
  std::vector<u32> results(count);
  Offers offers;
  for (size_t pass = 0; pass <= offers.size(); ++pass) {
    own.assign(kOwnWords * count, 3);
    for (u32 id = 0; id < count; ++id) {
      const dim3 item = positionOf(id % size, shape);
      results[id] = function({item.x, item.y, id % size, id, id / size, size, count, argument, table.data(),
                              own.data(), &offers});
    }
  }

  const DeviceArray<u32> deviceTable(table);
  const DeviceArray<u32> deviceOwn(own.size(), 3);
  const DeviceArray<u32> out(count);
  kernel<<<kGroups, shape>>>(deviceTable.data(), deviceOwn.data(), out.data(), argument);
  expectSame(shapeText(shape) + " result", out.read(), results);
  expectSame(shapeText(shape) + " memory", deviceOwn.read(), own);
}

template <RandomFunction kFunction>
void addRandomKernel(const char* name) {
  addTest(name, [] {
    for (const dim3 shape : {dim3(128), dim3(83), dim3(16, 8), dim3(5, 21)})
      checkRandomKernel(kFunction, runRandomFunction<kFunction>, shape);
  });
}

}  // namespace wavetank::test
