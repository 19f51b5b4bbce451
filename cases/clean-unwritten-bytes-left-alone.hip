// expect: clean
// Correct code touches unwritten bytes all the time, without letting them matter.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>

#define CHECK(call) do { if (hipError_t err_ = (call)) { \
  printf("FAIL line %d: %s\n", __LINE__, hipGetErrorString(err_)); exit(1); } } while (0)

constexpr int N = 128;

struct Flags { unsigned kind : 3, level : 9, spare : 20; };
struct alignas(8) Cell { char mark; short depth; int spare; };

__constant__ char shift = 2;
__constant__ __align__(16) float weights[3] = {1, 2, 3};

__global__ void set_fields(Flags* flags, Cell* cells) {
  flags[threadIdx.x].kind = threadIdx.x % 8;
  flags[threadIdx.x].level = threadIdx.x;
  cells[threadIdx.x].mark = 1;
  cells[threadIdx.x].depth = 2;
}

__device__ __noinline__ int weigh(Cell cell) { return cell.mark != 0 ? cell.depth : 0; }

__global__ void use_fields(const Flags* flags, const Cell* cells, int* out) {
  Flags mine = flags[threadIdx.x];
  out[threadIdx.x] = (mine.kind == 7 ? mine.level : 0) + weigh(cells[threadIdx.x]);
}

// The old value is loaded and scaled, but not chosen.
__global__ void blend(float beta, const int* in, float* out) {
  float old = beta * out[threadIdx.x];
  out[threadIdx.x] = (beta == 0 ? 0 : old) + in[threadIdx.x] * (weights[0] + weights[1] + weights[2]) + shift;
}

// Lanes past the end add up garbage that nobody takes.
__global__ void scan_partial_tile(const float* in, int count, float* out) {
  __shared__ float tile[64];
  if ((int)threadIdx.x < count) tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = tile[threadIdx.x];
  for (unsigned step = 1; step < 64; step *= 2) {
    float before = __shfl_up(sum, step);
    if (threadIdx.x >= step) sum += before;
  }
  bool positive = sum > 0;
  if (((int)threadIdx.x < count) & positive) out[threadIdx.x] = sum;
}

int main() {
  Flags* flags;
  Cell* cells;
  int* weighed;
  float *blended, *sums, total = 0;
  CHECK(hipMalloc(&flags, N * sizeof(Flags)));
  CHECK(hipMalloc(&cells, N * sizeof(Cell)));
  CHECK(hipMalloc(&weighed, N * sizeof(int)));
  CHECK(hipMalloc(&blended, N * sizeof(float)));
  CHECK(hipMalloc(&sums, N * sizeof(float)));
  set_fields<<<1, N>>>(flags, cells);
  use_fields<<<1, N>>>(flags, cells, weighed);
  blend<<<1, N>>>(0, weighed, blended);
  scan_partial_tile<<<1, 64>>>(blended, 10, sums);
  CHECK(hipMemcpy(&total, sums + 9, sizeof total, hipMemcpyDeviceToHost));
  for (void* pointer : {(void*)flags, (void*)cells, (void*)weighed, (void*)blended, (void*)sums})
    CHECK(hipFree(pointer));
  bool right = total == (10 * 2 + 7) * 6 + 10 * 2;
  puts(right ? "PASS" : "FAIL");
  return !right;
}
