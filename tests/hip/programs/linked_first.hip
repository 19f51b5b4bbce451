// With linked_second.hip, a program whose device code is linked across files (-fgpu-rdc).
#include <hip/hip_runtime.h>

extern __device__ int offset;
__device__ int tripleAndOffset(int value);
void launchNegate(int* value);

__global__ void apply(int* value) { *value = tripleAndOffset(*value); }

int main() {
  int* value = nullptr;
  const int newOffset = 1000;
  if (hipMallocManaged(&value, sizeof *value) != hipSuccess) return 2;
  if (hipMemcpyToSymbol(offset, &newOffset, sizeof newOffset) != hipSuccess) return 3;
  *value = 20;
  apply<<<1, 1>>>(value);
  launchNegate(value);
  return hipDeviceSynchronize() == hipSuccess && *value == -1060 ? 0 : 1;
}
