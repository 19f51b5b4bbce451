// Overruns a buffer through layers that a location must see past: HIP's headers and the launch stub.
#include <hip/hip_runtime.h>

namespace physics {

__device__ void store(int* data, int index) {
  atomicAdd(data + index, 1);  // LINE:access
}

template <class T>
__global__ void scatter(T* data) {
  store(data, threadIdx.x);  // LINE:caller
}

}  // namespace physics

int main() {
  int* data = nullptr;
  if (hipMalloc(&data, 63 * sizeof(int)) != hipSuccess) return 1;  // LINE:allocated
  if (hipMemset(data, 0, 63 * sizeof(int)) != hipSuccess) return 1;
  physics::scatter<<<1, 64>>>(data);  // LINE:launch
  return hipFree(data) != hipSuccess;
}
