// expect: clean
// The waves of a group share LDS correctly, often with no barrier; and waves wait a long
// time, for each other, for the clock and for the host, without being deadlocked.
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

#include <unistd.h>

constexpr int BLOCK = 256, WAVES = BLOCK / 64, WORDS = 1024;

__global__ void histogram(int* m) {
  __shared__ int bins[16];
  __shared__ float total;
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  total = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x * 7 % 16], 1);
  atomicAdd(&total, 1.0f);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&m[threadIdx.x], bins[threadIdx.x] + int(total));
}

__global__ void last_wave_in_step(int* m) {
  __shared__ int part[BLOCK];
  part[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x < 128) part[threadIdx.x] += part[threadIdx.x + 128];
  __syncthreads();
  if (threadIdx.x >= 64) return;
  volatile int* v = part;
  for (int half = 64; half > 0; half /= 2) v[threadIdx.x] = v[threadIdx.x] + v[threadIdx.x + half];
  if (threadIdx.x == 0) m[0] = v[0];
}

__global__ void lds_lock(int* m) {
  __shared__ int lock, count;
  if (threadIdx.x == 0) lock = count = 0;
  __syncthreads();
  if (threadIdx.x % 64 == 0) {
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence_block();
    count += 1;
    __threadfence_block();
    atomicExch(&lock, 0);
  }
  __syncthreads();
  if (threadIdx.x == 0) m[0] = count;
}

// The turn passes from wave to wave, and each reads what all before it wrote.
template <bool BACKWARDS>
__global__ void volatile_turns(int* m) {
  __shared__ int rows[BLOCK];
  __shared__ volatile int turn;
  if (threadIdx.x == 0) turn = 0;
  __syncthreads();
  int lane = threadIdx.x % 64, mine = BACKWARDS ? WAVES - 1 - threadIdx.x / 64 : threadIdx.x / 64;
  while (turn != mine) {
  }
  __threadfence_block();
  int sum = 1;
  for (int w = 0; w < mine; ++w) sum += rows[w * 64 + lane];
  rows[mine * 64 + lane] = m[lane] = sum;
  __threadfence_block();
  if (lane == 0) turn = mine + 1;
}

// At this scope, an atomic load or store is a plain one in machine code.
template <int PRODUCER>
__global__ void workgroup_flag(int* m) {
  __shared__ int data[64];
  __shared__ int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x / 64 == PRODUCER) {
    data[threadIdx.x % 64] = 9;
    __hip_atomic_store(&ready, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  } else {
    while (__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) == 0) {
    }
    m[threadIdx.x] = data[threadIdx.x % 64];
  }
}

__global__ void limited_polling(int* m) {
  __shared__ int data, ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    data = 4;
    __hip_atomic_store(&ready, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  }
  if (threadIdx.x != 128) return;
  for (int tries = 0; tries < 1000000; ++tries) {
    if (__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) == 0) continue;
    m[0] = data;
    break;
  }
}

// The first look at the flag comes before the loop, and may be the only one.
__global__ void first_look_outside_loop(int* m) {
  __shared__ int depth[WAVES];
  int wave = threadIdx.x / 64;
  depth[wave] = 0;
  __syncthreads();
  int before = wave == 0 ? 1 : atomicOr(&depth[wave - 1], 0);
  while (before == 0) {
    __builtin_amdgcn_s_sleep(1);
    before = atomicOr(&depth[wave - 1], 0);
  }
  if (threadIdx.x % 64 == 0) m[wave] = atomicOr(&depth[wave], before + 1) + before;
}

__global__ void last_wave_sums(int* m) {
  __shared__ int part[WAVES], arrived;
  if (threadIdx.x == 0) arrived = 0;
  __syncthreads();
  if (threadIdx.x % 64 != 0) return;
  part[threadIdx.x / 64] = 5;
  __threadfence_block();
  if (atomicAdd(&arrived, 1) != WAVES - 1) return;
  __threadfence_block();
  for (int w = 0; w < WAVES; ++w) m[0] += part[w];
}

__global__ void early_exit(int* m) {
  __shared__ int tile[128];
  if (threadIdx.x >= 100) return;
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  m[threadIdx.x] = tile[99 - threadIdx.x];
}

__global__ void slow_holder(int* m) {
  volatile int* flag = m + 1;
  if (blockIdx.x == 0) {
    while (*flag == 0) {
    }
    m[0] = 1;
  } else {
    for (int i = 0; i < 20000; ++i) __builtin_amdgcn_s_sleep(1);
    *flag = 1;
  }
}

__global__ void give_up_in_time(int* m) {
  volatile int* flag = m + 1;
  for (long long start = clock64(); *flag == 0 && clock64() - start < 500000000;) {
  }
  m[0] = 1;
}

__global__ void wait_for_host(volatile int* flag) {
  while (*flag == 0) {
  }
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
  int bad = run(histogram, 3, BLOCK)[0] != 3 * (16 + BLOCK);
  bad += run(last_wave_in_step, 1, BLOCK)[0] != BLOCK;
  bad += run(lds_lock, 1, BLOCK)[0] != WAVES;
  bad += run(volatile_turns<false>, 1, BLOCK)[0] != 8;
  bad += run(volatile_turns<true>, 1, BLOCK)[0] != 8;
  bad += run(workgroup_flag<0>, 1, BLOCK)[64] != 9;
  bad += run(workgroup_flag<WAVES - 1>, 1, BLOCK)[64] != 9;
  bad += run(limited_polling, 1, BLOCK)[0] != 4;
  bad += run(first_look_outside_loop, 1, BLOCK)[WAVES - 1] != WAVES;
  bad += run(last_wave_sums, 1, BLOCK)[0] != 5 * WAVES;
  bad += run(early_exit, 1, BLOCK)[0] != 99;
  bad += run(slow_holder, 2, 1)[0] != 1;
  bad += run(give_up_in_time, 1, 1)[0] != 1;

  int* flag;
  CHECK(hipHostMalloc(&flag, sizeof(int), hipHostMallocCoherent));
  *flag = 0;
  wait_for_host<<<1, 1>>>(flag);
  usleep(300000);
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  CHECK(hipDeviceSynchronize());
  CHECK(hipHostFree(flag));
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
