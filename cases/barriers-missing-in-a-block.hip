// expect: lds-race barrier-divergence
// Barriers that are missing or misplaced, each in a way that a 64-thread block would hide.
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

#ifdef FIXED
#define MISSING_BARRIER() __syncthreads()
#else
#define MISSING_BARRIER()
#endif

constexpr int BLOCK = 256, WORDS = 1024;

__global__ void transpose(int* m) {
  __shared__ int tile[16][17];
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  tile[y][x] = m[threadIdx.x] + threadIdx.x;  // BUG
  MISSING_BARRIER();
  m[threadIdx.x] = tile[x][y];  // BUG
}

__global__ void refill_tile(int* m) {
  __shared__ int tile[BLOCK];
  int sum = 0;
  for (int round = 0; round < m[BLOCK] + 3; ++round) {
    tile[threadIdx.x] = round;  // BUG
    __syncthreads();
    for (int k = 0; k < BLOCK; k += 32) sum += tile[k];  // BUG
    MISSING_BARRIER();
  }
  m[threadIdx.x] = sum;
}

__global__ void count_before_clear(int* m) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;  // BUG
  MISSING_BARRIER();
  atomicAdd(&count, 1);  // BUG
  __syncthreads();
  m[threadIdx.x] = count;
}

// The flag is cleared for the next round while slower waves still have to test it.
__global__ void until_unchanged(int* m) {
  __shared__ int changed;
  int left = threadIdx.x % 4, again;
  do {
    if (threadIdx.x == 0) changed = 0;  // BUG
    __syncthreads();
    if (left > 0) --left, changed = 1;
    __syncthreads();
    again = changed;  // BUG
    MISSING_BARRIER();
  } while (again && ++m[threadIdx.x] < 8);
}

__device__ __noinline__ void wait_for_block() { __syncthreads(); }

// Both calls reach one barrier instruction.
__global__ void barrier_in_both_arms(int* m) {
#ifdef FIXED
  wait_for_block();
#else
  if (threadIdx.x < 128) {
    m[threadIdx.x] = 1;
    wait_for_block();
    m[BLOCK + threadIdx.x] = 2;
  } else {
    wait_for_block();
    atomicAdd(&m[2 * BLOCK], 1);
  }
#endif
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
  int bad = run(transpose, 1, BLOCK)[1] != 16;
  bad += run(refill_tile, 1, BLOCK)[0] != 24;
  bad += run(count_before_clear, 1, BLOCK)[0] != BLOCK;
  bad += run(until_unchanged, 1, BLOCK)[0] != 3;
  run(barrier_in_both_arms, 1, BLOCK);
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
