// One block raises a flag with a plain store, and another reads it with an atomic load. Only gfx942's machine
// code tells that store from an atomic one.
// expect: global-race
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void handOver(int* flag) {
  if (blockIdx.x == 0) {
#ifdef FIXED
    __hip_atomic_store(flag, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
    *flag = 1;  // BUG
#endif
  } else {
    while (__hip_atomic_load(flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) == 0) continue;
  }
}

int main() {
  int* flag = nullptr;
  int raised = 0;
  hipMalloc(&flag, sizeof(int));
  hipMemset(flag, 0, sizeof(int));
  handOver<<<2, 1>>>(flag);
  hipMemcpy(&raised, flag, sizeof(int), hipMemcpyDeviceToHost);
  hipFree(flag);
  std::puts(raised == 1 ? "PASS" : "FAIL");
}
