// expect: clean
// Groups hand data to each other through atomics, fences and flags, each in a correct way.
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

constexpr int GROUPS = 12, BLOCK = 128, WORDS = 4096;

__global__ void spin_lock(int* m) {
  if (threadIdx.x % 64 != 0) return;
  while (atomicCAS(&m[1], 0, 1) != 0) {
  }
  __threadfence();
  m[64 + threadIdx.x / 64] += 1;
  m[0] = m[64] + m[65];
  __threadfence();
  atomicExch(&m[1], 0);
}

__global__ void ticket_lock(int* m) {
  if (threadIdx.x != 0) return;
  int ticket = __atomic_fetch_add(&m[1], 1, __ATOMIC_RELAXED);
  while (__atomic_load_n(&m[2], __ATOMIC_ACQUIRE) != ticket) {
  }
  m[0] += 2;
  __atomic_store_n(&m[2], ticket + 1, __ATOMIC_RELEASE);
}

// Each group reads what all the earlier ones wrote, though it waits only for the one before it.
__global__ void volatile_chain(int* m) {
  volatile int* ready = m + 1;
  int* rows = m + BLOCK;
  if (threadIdx.x == 0 && blockIdx.x > 0)
    while (ready[blockIdx.x - 1] == 0) {
    }
  __syncthreads();
  __threadfence();
  int sum = 0;
  for (int g = 0; g < blockIdx.x; ++g) sum += rows[g * BLOCK + BLOCK - 1 - threadIdx.x];
  rows[blockIdx.x * BLOCK + threadIdx.x] = 1;
  if (blockIdx.x == GROUPS - 1 && threadIdx.x == 0) m[0] = sum;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) ready[blockIdx.x] = 1;
}

// The value travels in the flag, so there is no fence.
__global__ void look_back(int* m) {
  if (threadIdx.x != 0) return;
  int* state = m + 1;
  __atomic_store_n(&state[blockIdx.x], 4 * 3 + 1, __ATOMIC_RELAXED);
  int sum = 3;
  for (int g = blockIdx.x - 1, seen = 0; g >= 0 && (seen & 2) == 0; --g) {
    while ((seen = atomicAdd(&state[g], 0)) == 0) {
    }
    sum += seen / 4;
  }
  __atomic_store_n(&state[blockIdx.x], 4 * sum + 2, __ATOMIC_RELAXED);
  if (blockIdx.x == GROUPS - 1) m[0] = sum;
}

__device__ void grid_barrier(int* arrivals, int round) {
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrivals, 1);
    while (atomicOr(arrivals, 0) < round * GROUPS) {
    }
    __threadfence();
  }
  __syncthreads();
}

__global__ void rotate(int* m) {
  int i = blockIdx.x * BLOCK + threadIdx.x, value = i;
  for (int round = 1; round < 7; round += 2) {
    m[64 + i] = value;
    grid_barrier(&m[1], round);
    value = m[64 + (i + 200) % (GROUPS * BLOCK)];
    grid_barrier(&m[1], round + 1);
  }
  if (i == 0) m[0] = value;
}

__global__ void float_sum(int* m) { atomicAdd(reinterpret_cast<float*>(m), 0.5f); }

// Most work-items never get as far as the compare-and-swap.
__global__ void own_maximum(int* m) {
  int value = (blockIdx.x * BLOCK + threadIdx.x) * 37 % 1001;
  int old = m[threadIdx.x % 2];
  while (old < value) {
    int assumed = old;
    old = atomicCAS(&m[threadIdx.x % 2], assumed, value);
    if (old == assumed) break;
  }
}

__global__ void equal_stores_and_neighbouring_bytes(int* m) {
  m[threadIdx.x] = 7 + threadIdx.x;
  reinterpret_cast<int4*>(m + BLOCK)[threadIdx.x % 3] = make_int4(1, 2, 3, 4);
  reinterpret_cast<char*>(m + 2 * BLOCK)[threadIdx.x * GROUPS + blockIdx.x] = blockIdx.x;
}

// A group overwrites its neighbour's input once that has said that it has read it.
__global__ void overwrite_after_read(int* m, volatile int* done) {
  if (threadIdx.x != 0) return;
  int mine = m[blockIdx.x];
  done[blockIdx.x] = mine + 1;
  int next = (blockIdx.x + 1) % GROUPS;
  while (done[next] == 0) {
  }
  m[next] = 5;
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
  int bad = run(spin_lock, GROUPS, BLOCK)[0] != 2 * GROUPS;
  bad += run(ticket_lock, GROUPS, BLOCK)[0] != 2 * GROUPS;
  bad += run(volatile_chain, GROUPS, BLOCK)[0] != GROUPS - 1;
  bad += run(look_back, GROUPS, BLOCK)[0] != 3 * GROUPS;
  bad += run(rotate, GROUPS, BLOCK)[0] != 600;
  bad += __builtin_bit_cast(float, run(float_sum, GROUPS, BLOCK)[0]) != GROUPS * BLOCK / 2;
  std::vector<int> maxima = run(own_maximum, GROUPS, BLOCK);
  bad += std::max(maxima[0], maxima[1]) != 1000;
  bad += run(equal_stores_and_neighbouring_bytes, GROUPS, BLOCK)[2 * BLOCK] != 0x03020100;

  int *input, *done, first;
  for (int** buffer : {&input, &done}) {
    CHECK(hipMalloc(buffer, GROUPS * sizeof(int)));
    CHECK(hipMemset(*buffer, 0, GROUPS * sizeof(int)));
  }
  overwrite_after_read<<<GROUPS, BLOCK>>>(input, done);
  CHECK(hipMemcpy(&first, input, sizeof(int), hipMemcpyDeviceToHost));
  bad += first != 5;
  CHECK(hipFree(input));
  CHECK(hipFree(done));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
