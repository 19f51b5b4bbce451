// The smallest useful program: allocate, launch, copy back and check.
#include <hip/hip_runtime.h>

constexpr int kCount = 1024;

__global__ void square(int* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = i * i;
}

int main() {
  int values[kCount];
  int* onDevice = nullptr;
  if (hipMalloc(&onDevice, sizeof(values)) != hipSuccess) return 1;
  square<<<kCount / 256, 256>>>(onDevice);
  if (hipMemcpy(values, onDevice, sizeof(values), hipMemcpyDeviceToHost) != hipSuccess) return 1;
  for (int i = 0; i < kCount; ++i) {
    if (values[i] != i * i) return 1;
  }
  return hipFree(onDevice) == hipSuccess ? 0 : 1;
}
