// What the kernel tests share.
#pragma once

#include <hip/hip_runtime.h>

#include "common/device.h"
#include "common/suite.h"

#define ANYWHERE __host__ __device__
#define CALLED __attribute__((noinline))

namespace wavetank::test {

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = unsigned long long;  // as HIP's atomics have it
using i64 = long long;

constexpr u32 kWave = 64;

ANYWHERE constexpr u32 scramble(u32 value) {
  value = (value ^ value >> 15) * 0x2c1b3c6d + 1;
  return value ^ value >> 13;
}

__device__ inline u32 globalId() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class Function>
__global__ void applyToIds(u32* out, Function function) {
  out[globalId()] = function(globalId(), blockIdx.x);
}

// Runs function(work-item, group) on the device. The default group ends in a partial wave.
template <class Function>
std::vector<u32> runEach(Function function, u32 groups = 5, u32 groupSize = 100) {
  const DeviceArray<u32> out(groups * groupSize);
  applyToIds<<<groups, groupSize>>>(out.data(), function);
  return out.read();
}

template <class Function>
void expectSameAsHost(Function function) {
  constexpr u32 kGroupSize = 100;
  expectEach("out", runEach(function, 5, kGroupSize), [&](u32 i) { return function(i, i / kGroupSize); });
}

inline std::string shapeText(dim3 shape) {
  return std::to_string(shape.x) + "x" + std::to_string(shape.y) + "x" + std::to_string(shape.z);
}

ANYWHERE inline u32 volume(dim3 shape) { return shape.x * shape.y * shape.z; }

// The position of the nth work-item or group.
inline dim3 positionOf(u32 n, dim3 shape) {
  return {n % shape.x, n / shape.x % shape.y, n / shape.x / shape.y};
}

__device__ inline u32 itemInGroup() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

}  // namespace wavetank::test
