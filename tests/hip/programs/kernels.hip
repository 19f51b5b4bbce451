#include <hip/hip_runtime.h>

#include "hip/programs/kernels.h"

namespace kernels {
namespace device {

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int weight;
__managed__ int total = 100;

__global__ void scaleAndAdd(int* data, int count, int factor, int term) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] = data[i] * factor + term;
}

__global__ void waitThenSet(volatile int* flag, volatile int* reply) {
  while (*flag == 0) continue;
  *reply = 1;
}

__global__ void setThenWait(volatile int* flag, volatile int* reply) {
  *flag = 1;
  while (*reply == 0) continue;
}

__global__ __launch_bounds__(256) void reverse(int* data) {
  __shared__ int last[64];
  extern __shared__ int values[];
  data += blockIdx.x * blockDim.x;
  values[threadIdx.x] = data[threadIdx.x];
  if (threadIdx.x < 64) last[threadIdx.x] = blockDim.x - 1;
  __syncthreads();
  data[threadIdx.x] = values[last[(threadIdx.x + 1) % 64] - threadIdx.x];
}

__global__ void shape(unsigned* out) {
  atomicAdd(out, 1);
  if (blockIdx.x + blockIdx.y + blockIdx.z + 3 != gridDim.x + gridDim.y + gridDim.z) return;
  if (threadIdx.x + threadIdx.y + threadIdx.z + 3 != blockDim.x + blockDim.y + blockDim.z) return;
  const unsigned sizes[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (const unsigned size : sizes) *++out = size;
}

__global__ void addWeightedTable() {
  atomicAdd(&total, table[threadIdx.x] * weight);
  table[threadIdx.x] *= 2;
}

__global__ void useHeap(int* good, size_t bytes) {
  auto* block = static_cast<volatile int*>(malloc(bytes));
  if (!block) return;
  const size_t last = bytes / sizeof(int) - 1;
  block[0] = block[last] = threadIdx.x;
  __syncthreads();
  if (block[0] == threadIdx.x && block[last] == threadIdx.x) atomicAdd(good, 1);
  free(const_cast<int*>(block));
}

}  // namespace device

void scaleAndAdd(hipStream_t stream, int* data, int count, int factor, int term) {
  device::scaleAndAdd<<<(count + 127) / 128, 128, 0, stream>>>(data, count, factor, term);
}

void waitThenSet(hipStream_t stream, int* flag, int* reply) {
  device::waitThenSet<<<1, 1, 0, stream>>>(flag, reply);
}

void setThenWait(hipStream_t stream, int* flag, int* reply) {
  device::setThenWait<<<1, 1, 0, stream>>>(flag, reply);
}

void reverseInBlocks(int* data, int blocks, int blockSize, size_t sharedBytes) {
  device::reverse<<<blocks, blockSize, sharedBytes>>>(data);
}

void addWeightedTable() { device::addWeightedTable<<<1, 4>>>(); }
void useHeap(int* good, int count, size_t bytes) { device::useHeap<<<1, count>>>(good, bytes); }

const void* scaleAndAddKernel() { return reinterpret_cast<const void*>(device::scaleAndAdd); }
const void* reverseKernel() { return reinterpret_cast<const void*>(device::reverse); }
const void* shapeKernel() { return reinterpret_cast<const void*>(device::shape); }
const void* tableSymbol() { return device::table; }
const void* weightSymbol() { return &device::weight; }
int& total() { return device::total; }

}  // namespace kernels
