// expect: out-of-bounds
// Two loops run one step past small device variables, into the padding after them. String constants and the
// compiler's tables lie in the same image, and may be read.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                    \
  do {                                                                 \
    if (hipError_t err_ = (call)) {                                    \
      printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); \
      exit(1);                                                         \
    }                                                                  \
  } while (0)

#ifdef FIXED
constexpr int EXTRA = 0;
#else
constexpr int EXTRA = 1;
#endif

__device__ char marks[5];
alignas(64) __device__ double totals[3];
__constant__ short steps[3] = {1, 2, 3};

__global__ void mark(int n) {
  if (threadIdx.x < n) marks[threadIdx.x] = 1;  // BUG
}

__global__ void total(int n) {
  if (threadIdx.x < n) totals[threadIdx.x] = 1.0;  // BUG
}

__global__ void look_up(int* out) {
  const int table[] = {0, 0, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5, 9, 0, 4};
  const int i = threadIdx.x;
  out[i] = table[i] + "abcdefghijklmnop"[i] + steps[i % 3] + marks[i % 5] + int(totals[i % 3]);
}

int main() {
  int *out, host[16];
  CHECK(hipMalloc(&out, sizeof host));
  mark<<<1, 64>>>(5 + EXTRA);
  total<<<1, 64>>>(3 + EXTRA);
  look_up<<<1, 16>>>(out);
  CHECK(hipMemcpy(host, out, sizeof host, hipMemcpyDeviceToHost));
  CHECK(hipFree(out));
  const bool good = host[0] == 'a' + 3 && host[15] == 4 + 'p' + 3;
  puts(good ? "PASS" : "FAIL");
  return !good;
}
