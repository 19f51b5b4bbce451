// One kernel that can run, and two that cannot: by an instruction of their own, and by a function's.
#include <hip/hip_runtime.h>

extern "C" __global__ void plain(int* values) {
  __shared__ int tile[64];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[63 - threadIdx.x];
}

// Only a trap handler has a use for this instruction.
__device__ __attribute__((noinline)) void returnFromTrap() { asm volatile("s_rfe_b64 s[0:1]"); }

extern "C" __global__ void direct() { asm volatile("s_rfe_b64 s[0:1]"); }

extern "C" __global__ void indirect() { returnFromTrap(); }

int main() {}
