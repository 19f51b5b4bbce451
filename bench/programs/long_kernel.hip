// Prints the milliseconds of a first launch, for a kernel of STEPS steps with branches, loops and memory.
#include <hip/hip_runtime.h>

#include <utility>

#include "beside_host.h"
#include "libraries/device_vector.h"

constexpr unsigned kThreads = 256;

template <unsigned Step>
__host__ __device__ __forceinline__ void step(unsigned& x, unsigned* own) {
  x = x * (2 * Step + 3) + own[Step % 4 * kThreads];
  if (x % 7 < 3) own[x % 4 * kThreads] = x >> Step % 13;
  if (Step % 4 != 0) return;
  for (unsigned left = x % 16; left != 0; left /= 2) x ^= x >> left;
}

template <unsigned... Steps>
__host__ __device__ __forceinline__ void work(unsigned x, unsigned* own,
                                              std::integer_sequence<unsigned, Steps...> /*all*/) {
  [[maybe_unused]] const int inOrder[] = {(step<Steps>(x, own), 0)...};
  own[0] = x;
}

using AllSteps = std::make_integer_sequence<unsigned, STEPS>;

__global__ void longKernel(unsigned* data) { work(threadIdx.x, data + threadIdx.x, AllSteps()); }
__global__ void startsTheCompiler() {}

int main() {
  std::vector<unsigned> expected(4 * kThreads, 1);
  const DeviceVector data(expected);
  startsTheCompiler<<<1, 1>>>();
  CHECK(hipDeviceSynchronize());
  std::printf("%f\n", millisecondsOf([&] {
                longKernel<<<1, kThreads>>>(data.data());
                CHECK(hipDeviceSynchronize());
              }));
  for (unsigned thread = 0; thread < kThreads; ++thread) work(thread, &expected[thread], AllSteps());
  return data.read() == expected ? 0 : 1;
}
