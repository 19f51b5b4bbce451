// expect: out-of-bounds use-after-free uninitialized-read invalid-free
// An allocator hands out pieces of one allocation, and tells wavetank so. Without that, none of these
// mistakes would leave the allocation.
#include <hip/hip_runtime.h>
#include <wavetank/pool.h>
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
#define PICK(wrong, right) (right)
#else
#define PICK(wrong, right) (wrong)
#endif

constexpr int N = 60;
constexpr size_t SLOT = 256, SLOTS = 4;

class Slots {
 public:
  Slots() {
    CHECK(hipMalloc(&base_, SLOTS * SLOT));
    wavetank_pool_declare(base_, SLOTS * SLOT);
  }
  ~Slots() { CHECK(hipFree(base_)); }

  int* take(size_t slot) {
    wavetank_block_declare(base_ + slot * SLOT, N * sizeof(int));
    return reinterpret_cast<int*>(base_ + slot * SLOT);
  }

 private:
  char* base_;
};

__global__ void number(int* out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = threadIdx.x;  // BUG
}

__global__ void twice(const int* in, int* out) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // BUG
}

__global__ void accumulate(const int* in, int* sum) {
  sum[threadIdx.x] += in[threadIdx.x];  // BUG
}

int main() {
  Slots slots;
  int *first = slots.take(0), *second = slots.take(1);
  number<<<1, 64>>>(first, PICK(N + 1, N));
  if (PICK(true, false)) wavetank_block_retire(first);
  twice<<<1, N>>>(first, second);
  // The kernel is queued already, so the block may go at once.
  wavetank_block_retire(first);  // BUG

  int* sum = slots.take(0);
  CHECK(hipMemsetAsync(sum, 0, PICK(0, N * sizeof(int))));
  accumulate<<<1, N>>>(second, sum);
  int host[N + 1];
  CHECK(hipMemcpy(host, sum, PICK(N + 1, N) * sizeof(int), hipMemcpyDeviceToHost));  // BUG
  int bad = 0;
  for (int i = 0; i < N; ++i) bad += host[i] != 2 * i;
  puts(bad ? "FAIL" : "PASS");
  return bad != 0;
}
