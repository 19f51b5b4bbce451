// expect: global-race
// Waves touch the same global bytes with no order between them, or with half of what it takes.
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

constexpr int GROUPS = 4, BLOCK = 128, N = GROUPS * BLOCK, WORDS = 4 * N;
#ifdef FIXED
constexpr bool IS_FIXED = true;
#else
constexpr bool IS_FIXED = false;
#endif

__global__ void shift_in_place(int* m) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  int next = m[(i + 1) % N];             // BUG
  m[i + (IS_FIXED ? N : 0)] = next + 1;  // BUG
}

__global__ void plain_count(int* m) {
#ifdef FIXED
  atomicAdd(&m[threadIdx.x % 8], 1);
#else
  m[threadIdx.x % 8] += 1;  // BUG
#endif
}

__global__ void last_writer_wins(int* m) {
  if (threadIdx.x == 0) m[IS_FIXED ? blockIdx.x : 0] = blockIdx.x;  // BUG
}

// Within one group, too.
__global__ void reverse(int* m) {
  m[threadIdx.x] = threadIdx.x;  // BUG
  if (IS_FIXED) __syncthreads();
  m[N + threadIdx.x] = m[BLOCK - 1 - threadIdx.x];  // BUG
}

__global__ void flag_without_fences(int* m) {
  int* data = m + BLOCK;
  if (blockIdx.x == 0) {
    data[threadIdx.x] = 6;  // BUG
    if (IS_FIXED) __threadfence();
    if (threadIdx.x == 0) atomicAdd(&m[1], 1);
  } else {
    while (atomicAdd(&m[1], 0) == 0) {
    }
    if (IS_FIXED) __threadfence();
    m[N + threadIdx.x] = data[threadIdx.x];  // BUG
  }
}

__global__ void two_locks_for_one_sum(int* m) {
  int* lock = &m[64 + (IS_FIXED ? 0 : blockIdx.x)];
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  m[threadIdx.x] += 1;  // BUG
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void read_unfinished_sum(int* m) {
  float* sum = reinterpret_cast<float*>(m);
  atomicAdd(sum, 1.0f);  // BUG
  __syncthreads();
  if (!IS_FIXED && blockIdx.x == GROUPS - 1) sum[N + threadIdx.x] = sum[threadIdx.x % 2];  // BUG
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
  int bad = run(shift_in_place, GROUPS, BLOCK)[N] != 1;
  bad += run(plain_count, GROUPS, BLOCK)[0] != N / 8;
  bad += run(last_writer_wins, GROUPS, BLOCK)[1] != 1;
  bad += run(reverse, 1, BLOCK)[N] != BLOCK - 1;
  bad += run(flag_without_fences, 2, 64)[N] != 6;
  bad += run(two_locks_for_one_sum, GROUPS, 1)[0] != GROUPS;
  bad += __builtin_bit_cast(float, run(read_unfinished_sum, GROUPS, BLOCK)[0]) != N;
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
