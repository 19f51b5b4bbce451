// rocBLAS clears registers by reading LDS at one address far past its end. Any other such read is a bug.
// expect: out-of-bounds
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void clear(int* result) {
#ifdef FIXED
  const int address = 0xf00000;
#else
  const int address = threadIdx.x == 1 ? 0xf00004 : 0xf00000;
#endif
  int zero = 1;
  asm volatile("ds_read_b32 %0, %1\n s_waitcnt lgkmcnt(0)" : "=v"(zero) : "v"(address));  // BUG
  if (zero == 0) *result = 1;
}

int main() {
  int* result = nullptr;
  hipHostMalloc(&result, sizeof(int));
  *result = 0;
  clear<<<1, 3>>>(result);
  hipDeviceSynchronize();
  std::puts(*result == 1 ? "PASS" : "FAIL");
  hipHostFree(result);
}
