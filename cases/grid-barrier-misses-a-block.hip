// expect: deadlock
// A grid barrier counts every block, but the block with no work has returned before it.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                    \
  do {                                                                 \
    if (hipError_t err_ = (call)) {                                    \
      printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); \
      exit(1);                                                         \
    }                                                                  \
  } while (0)

constexpr int GROUPS = 5, BLOCK = 128, ITEMS = 4 * BLOCK, WORDS = 1024;

__global__ void mirror(int* m) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  int* arrivals = &m[WORDS - 1];
#ifndef FIXED
  if (i >= ITEMS) return;
#endif
  if (i < ITEMS) m[i] = i;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrivals, 1);
    while (atomicAdd(arrivals, 0) < GROUPS) __builtin_amdgcn_s_sleep(1);  // BUG
  }
  __syncthreads();
  __threadfence();
  if (i == 0) m[ITEMS] = m[ITEMS - 1];
}

// Runs a kernel on zeroed memory, and returns what it leaves there.
std::vector<int> run(void (*kernel)(int*), int groups, int size) {
  std::vector<int> result(WORDS);
  int* memory;
  CHECK(hipMalloc(&memory, WORDS * sizeof(int)));
  CHECK(hipMemset(memory, 0, WORDS * sizeof(int)));
  kernel<<<groups, size>>>(memory);
  CHECK(hipMemcpy(result.data(), memory, WORDS * sizeof(int), hipMemcpyDeviceToHost));
  CHECK(hipFree(memory));
  return result;
}

int main() {
  int bad = run(mirror, GROUPS, BLOCK)[ITEMS] != ITEMS - 1;
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
