// expect: global-race
// A helper that is atomic in name only meets an atomic store in another group.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>

#define CHECK(call) do { if (hipError_t err_ = (call)) { \
  printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); exit(1); } } while (0)

__device__ void publish(int* address, int value) {
  __hip_atomic_store(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ __forceinline__ void atomic_set(int* address, int value) {
#ifdef FIXED
  publish(address, value);
#else
  *address = value;  // BUG
#endif
}

__global__ void claim(int* owner) {
  if (threadIdx.x == 0 && blockIdx.x == 0) atomic_set(owner, 1);
  __syncthreads();
  if (threadIdx.x == 0 && blockIdx.x == 1) publish(owner, 2);
}

int main() {
  int* owner;
  CHECK(hipMalloc(&owner, sizeof(int)));
  claim<<<2, 64>>>(owner);
  CHECK(hipGetLastError());
  int found = 0;
  CHECK(hipMemcpy(&found, owner, sizeof(int), hipMemcpyDeviceToHost));
  CHECK(hipFree(owner));
  bool bad = found != 1 && found != 2;
  puts(bad ? "FAIL" : "PASS");
  return bad;
}
