// expect: out-of-bounds invalid-pointer
// Each kernel steps just outside a different kind of memory.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>

#define CHECK(call) do { if (hipError_t err_ = (call)) { \
  printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); exit(1); } } while (0)

#ifdef FIXED
constexpr int miss = 0;
#else
constexpr int miss = 1;
#endif

__device__ int history[10];

__global__ void terminate_text(char* text, int length) {
  text[length] = 0; // BUG
}

__global__ void difference(const int* in, int back, int* out) {
  out[threadIdx.x] = in[(int)threadIdx.x - back]; // BUG
}

__global__ void remember(int last) {
  if ((int)threadIdx.x <= last) history[threadIdx.x] = 1; // BUG
}

__global__ void reverse(int* data) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = threadIdx.x; // BUG
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x / 2];
}

__global__ void recall(const int* in, int slot, int* out) {
  int slots[40];
  for (int i = 0; i < 40; ++i) slots[i] = in[i];
  out[threadIdx.x] = slots[slot]; // BUG
}

__global__ void read_option(const int* option, int* out) {
  out[threadIdx.x] = *option; // BUG
}

int main() {
  char* text;
  int *in, *out;
  CHECK(hipMalloc(&text, 13));
  CHECK(hipMalloc(&in, 64 * sizeof(int)));
  CHECK(hipMalloc(&out, 64 * sizeof(int)));
  CHECK(hipMemset(in, 0, 64 * sizeof(int)));
  terminate_text<<<1, 1>>>(text, 12 + miss);
  difference<<<1, 64>>>(in, miss, out);
  remember<<<1, 64>>>(9 + miss);
  recall<<<1, 64>>>(in, 39 + 100000 * miss, out);
  read_option<<<1, 64>>>(miss ? nullptr : in, out);
  reverse<<<1, 64, (64 - miss) * sizeof(int)>>>(out);
  int last = 0;
  CHECK(hipMemcpy(&last, out + 63, sizeof last, hipMemcpyDeviceToHost));
  CHECK(hipFree(text));
  CHECK(hipFree(in));
  CHECK(hipFree(out));
  puts(last == 31 ? "PASS" : "FAIL");
  return last != 31;
}
