// expect: clean
// A relaxed atomic store is a plain store in machine code, and clang 15 turns adding zero into a
// load. They are atomic all the same: between waves, between groups and between streams.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>

#define CHECK(call) do { if (hipError_t err_ = (call)) { \
  printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); exit(1); } } while (0)

constexpr int BLOCK = 256, BLOCKS = 4;

__device__ void publish(int* address, int value) {
  __hip_atomic_store(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

// Any one of the candidates may win.
__global__ void elect(int* winner, int* hits, int* progress, int base) {
  __shared__ int local_winner, arrived;
  if (threadIdx.x == 0) arrived = 0;
  __syncthreads();
  int id = base + blockIdx.x * BLOCK + threadIdx.x;
  if (id % 50 == 0) publish(&local_winner, id);
  progress[id] = atomicAdd(&arrived, 0);
  atomicAdd(&arrived, 1);
  __syncthreads();
  if (threadIdx.x == 0) publish(winner, local_winner);
  if (id % 100 == 7) publish(hits, 0);
  if (id % 100 == 8) atomicOr(hits, 1 << id % 31);
}

int main() {
  int *winner, *progress;
  int* hits;
  CHECK(hipMalloc(&winner, sizeof(int)));
  CHECK(hipMalloc(&hits, sizeof(int)));
  CHECK(hipMalloc(&progress, 2 * BLOCKS * BLOCK * sizeof(int)));
  CHECK(hipMemset(hits, 0, sizeof(int)));
  CHECK(hipDeviceSynchronize());

  hipStream_t streams[2];
  for (int i = 0; i < 2; ++i) {
    CHECK(hipStreamCreate(&streams[i]));
    elect<<<BLOCKS, BLOCK, 0, streams[i]>>>(winner, hits, progress, i * BLOCKS * BLOCK);
    CHECK(hipGetLastError());
  }
  CHECK(hipDeviceSynchronize());

  int elected = -1;
  CHECK(hipMemcpy(&elected, winner, sizeof(int), hipMemcpyDeviceToHost));
  for (hipStream_t stream : streams) CHECK(hipStreamDestroy(stream));
  CHECK(hipFree(winner));
  CHECK(hipFree(hits));
  CHECK(hipFree(progress));
  bool bad = elected < 0 || elected >= 2 * BLOCKS * BLOCK || elected % 50 != 0;
  puts(bad ? "FAIL" : "PASS");
  return bad;
}
