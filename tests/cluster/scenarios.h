// For programs whose first argument names what they are to do.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define REQUIRE(condition) \
  if (!(condition)) std::printf("FAIL line %d\n", __LINE__), std::exit(1)
#define OK(call) REQUIRE((call) == hipSuccess)

constexpr int kCount = 256;

__global__ void countFrom(int* out, int first) { out[threadIdx.x] = first + threadIdx.x; }
__global__ void twice(int* out, const int* in) { out[threadIdx.x] = 2 * in[threadIdx.x]; }

inline int* newInts(size_t count = kCount) {
  int* ints = nullptr;
  OK(hipMalloc(&ints, count * sizeof(int)));
  return ints;
}

inline int valueAt(const int* pointer) {
  int value = 0;
  OK(hipMemcpy(&value, pointer, sizeof value, hipMemcpyDefault));
  return value;
}
