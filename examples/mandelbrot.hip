// Draws the Mandelbrot set on the GPU, and checks the picture against the same function run on the host.
//
//   hipcc --offload-arch=gfx90a -O2 -g examples/mandelbrot.hip -o mandelbrot
//   wavetank run ./mandelbrot
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

// A fused multiply-add rounds differently, and the host might not have one.
#pragma clang fp contract(off)

constexpr int kColumns = 76;
constexpr int kRows = 24;
constexpr int kSamples = 16;  // along each side of a character
constexpr int kMaxSteps = 200;

__host__ __device__ bool isInSet(int x, int y) {
  const float real = x * (3.0F / (kColumns * kSamples)) - 2.2F;
  const float imaginary = y * (2.2F / (kRows * kSamples)) - 1.1F;
  float a = 0;
  float b = 0;
  for (int step = 0; step < kMaxSteps; ++step) {
    if (a * a + b * b > 4) return false;
    const float next = a * a - b * b + real;
    b = 2 * a * b + imaginary;
    a = next;
  }
  return true;
}

// A workgroup counts the samples of one character that are in the set.
__global__ void shade(int* coverage) {
  __shared__ int total;
  const bool isFirst = threadIdx.x == 0 && threadIdx.y == 0;
  if (isFirst) total = 0;
  __syncthreads();
  if (isInSet(blockIdx.x * kSamples + threadIdx.x, blockIdx.y * kSamples + threadIdx.y)) atomicAdd(&total, 1);
  __syncthreads();
  if (isFirst) coverage[blockIdx.y * kColumns + blockIdx.x] = total;
}

int shadeOnHost(int column, int row) {
  int total = 0;
  for (int i = 0; i < kSamples * kSamples; ++i) {
    total += isInSet(column * kSamples + i % kSamples, row * kSamples + i / kSamples);
  }
  return total;
}

void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "HIP failed: %s\n", hipGetErrorString(error));
  std::exit(1);
}

int main() {
  hipDeviceProp_t device;
  check(hipGetDeviceProperties(&device, 0));
  std::printf("%s (%s), %d compute units\n", device.name, device.gcnArchName, device.multiProcessorCount);

  std::vector<int> coverage(kColumns * kRows);
  const size_t bytes = coverage.size() * sizeof(int);
  int* onDevice = nullptr;
  check(hipMalloc(&onDevice, bytes));
  shade<<<dim3(kColumns, kRows), dim3(kSamples, kSamples)>>>(onDevice);
  check(hipGetLastError());
  check(hipMemcpy(coverage.data(), onDevice, bytes, hipMemcpyDeviceToHost));
  check(hipFree(onDevice));

  int wrong = 0;
  for (int row = 0; row < kRows; ++row) {
    for (int column = 0; column < kColumns; ++column) {
      const int expected = shadeOnHost(column, row);
      const int count = coverage[row * kColumns + column];
      wrong += count != expected;
      std::putchar(count == expected ? " .:-=+*#@"[(count + 31) / 32] : '?');
    }
    std::putchar('\n');
  }
  std::puts(wrong == 0 ? "PASS: the GPU's picture matches the host's"
                       : "FAIL: '?' marks where the GPU and host differ");
  return wrong == 0 ? 0 : 1;
}
