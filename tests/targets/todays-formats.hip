// Built as code object v6 for generic targets, compressed, with buffered printf. It uses no device library,
// since Debian 12's are too old for that. The test compares what it prints.
#include <hip/hip_runtime.h>

#include <cstdio>

// The buffer is a hidden argument, and begins with the bytes used and its size.
extern "C" __device__ __attribute__((used)) void* __printf_alloc(unsigned bytes) {
  constexpr int kPrintfBuffer = 9;
  unsigned* buffer = ((unsigned**)__builtin_amdgcn_implicitarg_ptr())[kPrintfBuffer];
  return reinterpret_cast<char*>(buffer + 2) + __atomic_fetch_add(buffer, bytes, __ATOMIC_RELAXED);
}

__device__ char formatInMemory[] = "then %c %ld|";

__global__ void print(float half) {
  if (__builtin_amdgcn_workitem_id_x() != 5) return;
  printf("lane %d: %.2f, %s|", __builtin_amdgcn_workitem_id_x(), half, "a text of some length");
  printf(formatInMemory, 'x', -(1L << 40));
}

int main() {
  print<<<1, 64>>>(0.5F);
  hipDeviceProp_t properties;
  if (hipDeviceSynchronize() != hipSuccess || hipGetDeviceProperties(&properties, 0) != hipSuccess) return 1;
  std::printf("on %s\n", properties.gcnArchName);
}
