// expect: lds-race out-of-bounds uninitialized-read
// Each kernel makes several loads at once, of which just one is wrong.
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

// The rows are far enough apart for each to need an instruction of its own.
constexpr int ROW = 1200;

__global__ void overwrite_a_row(int* out) {
  __shared__ int rows[4 * ROW];
  for (int i = threadIdx.x; i < 4 * ROW; i += N) rows[i] = i;
  __syncthreads();
  const int* own = rows + threadIdx.x;
  int a = own[0];
  int b = own[ROW];
  int c = own[2 * ROW]; // BUG
  int d = own[3 * ROW];
  out[threadIdx.x] = a + b * c + d;
  if (fixed) __syncthreads();
  if (threadIdx.x == N - 1) rows[2 * ROW + out[N]] = -1; // BUG
  __syncthreads();
  out[threadIdx.x] += rows[2 * ROW];
}

__global__ void skip_a_cell(int skipped, int* out) {
  __shared__ int rows[4 * ROW];
  for (int i = threadIdx.x; i < 4 * ROW; i += N)
    if (i != skipped) rows[i] = i;
  __syncthreads();
  const int* own = rows + threadIdx.x;
  int a = own[0];
  int b = own[ROW]; // BUG
  int c = own[2 * ROW];
  int d = own[3 * ROW];
  out[threadIdx.x] = a + b * c + d;
}

__global__ void pass_the_end(const int* in, int* out) {
  const int* own = in + threadIdx.x;
  int a = own[0];
  int b = own[N];
  int c = own[2 * N]; // BUG
  out[threadIdx.x] = a + b * c;
}

// Odd lanes use pinned memory, and even ones the device's, in the same instructions.
__global__ void use_both(int* const* both) {
  int* own = both[threadIdx.x % 2] + threadIdx.x;
  own[0] = own[N] + own[2 * N] + threadIdx.x;
  atomicAdd(own, 1);
}

int main() {
  int *in, *out, *device, *pinned, **both;
  const size_t bytes = 3 * N * sizeof(int), inBytes = bytes - (fixed ? 0 : sizeof(int));
  CHECK(hipMalloc(&in, inBytes));
  CHECK(hipMalloc(&out, bytes));
  CHECK(hipMalloc(&device, bytes));
  CHECK(hipHostMalloc(&pinned, bytes));
  CHECK(hipHostMalloc(&both, 2 * sizeof(int*)));
  CHECK(hipMemset(in, 0, inBytes));
  CHECK(hipMemset(out, 0, bytes));
  CHECK(hipMemset(device, 0, bytes));
  for (int i = 0; i < 3 * N; ++i) pinned[i] = 1000;
  both[0] = device, both[1] = pinned;
  overwrite_a_row<<<1, N>>>(out);
  skip_a_cell<<<1, N>>>(fixed ? ROW + N : ROW + N - 1, out);
  pass_the_end<<<1, N>>>(in, out);
  use_both<<<1, N>>>(both);
  int found[N];
  CHECK(hipMemcpy(found, device, sizeof found, hipMemcpyDeviceToHost));
  bool right = true;
  for (int i = 0; i < N; ++i)
    right &= found[i] == (i % 2 ? 0 : i + 1) && pinned[i] == (i % 2 ? 2001 + i : 1000);
  for (int* pointer : {in, out, device}) CHECK(hipFree(pointer));
  CHECK(hipHostFree(pinned));
  CHECK(hipHostFree(both));
  puts(right ? "PASS" : "FAIL");
  return !right;
}
