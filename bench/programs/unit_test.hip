// usage: unit-test NUMBER
// One of a suite's short tests: each has a kernel of its own, and checks it on a little data.
#include <hip/hip_runtime.h>

#include <array>
#include <numeric>
#include <utility>

#include "libraries/device_vector.h"

constexpr int kTests = 50;
constexpr unsigned kBlock = 128;

template <int Test>
__host__ __device__ unsigned mix(unsigned x) {
  for (int i = 0; i < 3 + Test % 5; ++i) x = x % 3 == 0 ? x / (Test + 2) + i : x * (2 * Test + 1) ^ x >> 7;
  return x;
}

template <int Test>
__global__ void sumBlocks(unsigned* sums) {
  __shared__ unsigned part[kBlock];
  part[threadIdx.x] = mix<Test>(blockIdx.x * kBlock + threadIdx.x);
  for (unsigned half = kBlock / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}

template <int Test>
bool passes() {
  std::vector<unsigned> expected(4 << Test % 7);
  for (unsigned i = 0; i < expected.size() * kBlock; ++i) expected[i / kBlock] += mix<Test>(i);
  const DeviceVector<unsigned> sums(expected.size());
  sumBlocks<Test><<<expected.size(), kBlock>>>(sums.data());
  return sums.read() == expected;
}

template <int... Tests>
bool passes(int test, std::integer_sequence<int, Tests...> /*all*/) {
  return std::array<bool (*)(), kTests>{passes<Tests>...}.at(test)();
}

int main(int argc, char** argv) {
  return argc == 2 && passes(std::atoi(argv[1]), std::make_integer_sequence<int, kTests>()) ? 0 : 1;
}
