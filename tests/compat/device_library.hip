// The parts of today's device libraries that talk to the runtime: the heap, managed variables and printf.
#include <hip/hip_runtime.h>

#include <cstdio>

constexpr int kThreads = 512;

__managed__ int wrong = -kThreads;
__device__ int* lists[kThreads];

// From a few bytes to more than a slab of the heap holds.
__device__ int lengthOf(int thread) { return thread == 77 ? 1 << 20 : 1 + thread * thread % 900; }

__global__ void allocate() {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int* list = lists[thread] = new int[lengthOf(thread)];
  list[0] = list[lengthOf(thread) - 1] = thread;
}

__global__ void release() {
  const int thread = kThreads - 1 - (blockIdx.x * blockDim.x + threadIdx.x);
  int* list = lists[thread];
  if (list[0] == thread && list[lengthOf(thread) - 1] == thread) atomicAdd(&wrong, 1);
  delete[] list;
}

__global__ void print(const char* text) {
  printf("%d wrong, %5.1f %s %llx\n", wrong, 2.5F, text, 1ULL << 40);
}

int main() {
  allocate<<<kThreads / 128, 128>>>();
  release<<<kThreads / 128, 128>>>();
  char* text = nullptr;
  if (hipMallocManaged(&text, 16) != hipSuccess) return 1;
  std::snprintf(text, 16, "from the host");
  print<<<1, 1>>>(text);
  return hipDeviceSynchronize() != hipSuccess || hipFree(text) != hipSuccess || wrong != 0;
}
