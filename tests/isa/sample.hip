// The tests know these kernels' arguments, variables and line numbers.
#include <hip/hip_runtime.h>

__device__ int table[4] = {11, 22, 33, 44};
__device__ int* cursor = &table[2];
__device__ char zeros[100000];

namespace tally {
__device__ inline void add(int* sum, int value) {
  atomicAdd(sum, value);  // line 10
}
}  // namespace tally

extern "C" __global__ __launch_bounds__(128) void mixed(char c, double d, int* out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = c * d + zeros[threadIdx.x];
  __syncthreads();  // line 17
  tally::add(out, tile[*cursor]);
}

__global__ void empty() {}

int main() {}
