// expect: uninitialized-read
// Each kernel loads bytes that nothing wrote, and puts them to a different use.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>

#define CHECK(call) do { if (hipError_t err_ = (call)) { \
  printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); exit(1); } } while (0)

#ifdef FIXED
constexpr bool fixed = true;
#else
constexpr bool fixed = false;
#endif
constexpr int N = 128;

__global__ void accumulate(double* sum) {
  sum[threadIdx.x] += 1.0; // BUG
}

__global__ void look_up(const unsigned* index, const int* table, int* out) {
  unsigned i = index[threadIdx.x]; // BUG
  out[threadIdx.x] = table[i % N];
}

__global__ void count(unsigned* total) {
  atomicAdd(total, threadIdx.x); // BUG
}

// The halo's last cell is never filled.
__global__ void smooth(const int* in, int* out) {
  __shared__ int tile[N + 1];
  tile[threadIdx.x] = in[threadIdx.x];
  if (threadIdx.x == 0 && (fixed || in[0] != 0)) tile[N] = 0;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x + 1] * 3; // BUG
}

// The bytes are only copied at first, and pass through shared memory before anything is made of them.
__global__ void stage(const float* in, float* out) {
  __shared__ float tile[N];
  tile[threadIdx.x] = in[threadIdx.x]; // BUG
  __syncthreads();
  out[threadIdx.x] = 2.0f * tile[N - 1 - threadIdx.x];
}

__global__ void pick(const int* in, int filled, int* out) {
  int slots[40];
  for (int i = 0; i < filled; ++i) slots[i] = in[i];
  out[threadIdx.x] = slots[threadIdx.x % 40] + 1; // BUG
}

template <class T>
static T* allocate(bool cleared) {
  T* pointer;
  CHECK(hipMalloc(&pointer, N * sizeof(T)));
  // Without the fix, only the last element is left out.
  CHECK(hipMemset(pointer, 0, (cleared ? N : N - 1) * sizeof(T)));
  return pointer;
}

int main() {
  int *zeros = allocate<int>(true), *out = allocate<int>(true);
  double* sum = allocate<double>(fixed);
  unsigned *index = allocate<unsigned>(fixed), *total = allocate<unsigned>(fixed);
  float* values = allocate<float>(fixed);
  accumulate<<<1, N>>>(sum);
  look_up<<<1, N>>>(index, zeros, out);
  count<<<1, N>>>(total + N - 1);
  smooth<<<1, N>>>(zeros, out);
  stage<<<1, N>>>(values, (float*)out);
  pick<<<1, N>>>(zeros, fixed ? 40 : 39, out);
  int last = 0;
  CHECK(hipMemcpy(&last, out + 39, sizeof last, hipMemcpyDeviceToHost));
  for (void* pointer : {(void*)zeros, (void*)out, (void*)sum, (void*)index, (void*)total, (void*)values})
    CHECK(hipFree(pointer));
  puts(last == 1 ? "PASS" : "FAIL");
  return last != 1;
}
