#include <hip/hip_runtime.h>

__device__ int offset;

__device__ __noinline__ int tripleAndOffset(int value) { return 3 * value + offset; }

__global__ void negate(int* value) { *value = -*value; }

void launchNegate(int* value) { negate<<<1, 1>>>(value); }
