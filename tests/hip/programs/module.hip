// Built into code objects for hipModuleLoad.
#include <hip/hip_runtime.h>

__device__ int bias = 5;
__device__ int* biasAddress = &bias;  // needs a relocation
__managed__ int launches = 10;

struct Pair {
  short first;
  double second;
};

// The arguments need padding between them.
extern "C" __global__ void combine(char small, double* out, Pair pair, int last) {
  *out = small + pair.first + pair.second + last + *biasAddress;
  ++launches;
}

// Each work-item notes the size of its own block, which is smaller at the end of a partial grid.
extern "C" __global__ void blockSizes(int* out, int fullSize) {
  out[blockIdx.x * fullSize + threadIdx.x] = blockDim.x;
}

extern "C" __global__ void gridShape(unsigned* out) {
  const unsigned sizes[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (const unsigned size : sizes) *out++ = size;
}
