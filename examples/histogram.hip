// A histogram with a bug that may show once in many runs: the bins are cleared on the null stream, which a
// non-blocking stream does not wait for. -DFIXED clears them on the kernel's own stream.
//
//   hipcc --offload-arch=gfx90a -O2 -g examples/histogram.hip -o histogram
//   wavetank check ./histogram
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

constexpr int kBins = 16;
constexpr int kSamples = 1024;

__global__ void count(unsigned* bins) {
  const int sample = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&bins[sample % kBins], 1);
}

void check(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "%s\n", hipGetErrorString(status));
  std::exit(1);
}

int main() {
  unsigned host[kBins];
  unsigned* bins = nullptr;
  hipStream_t stream = nullptr;
  check(hipMalloc(&bins, sizeof host));
  check(hipMemset(bins, 0xff, sizeof host));  // what an earlier step left there
  check(hipDeviceSynchronize());
  check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));

#ifdef FIXED
  check(hipMemsetAsync(bins, 0, sizeof host, stream));
#else
  check(hipMemsetAsync(bins, 0, sizeof host));
#endif
  count<<<kSamples / 256, 256, 0, stream>>>(bins);
  check(hipDeviceSynchronize());

  check(hipMemcpy(host, bins, sizeof host, hipMemcpyDeviceToHost));
  check(hipStreamDestroy(stream));
  check(hipFree(bins));
  bool right = true;
  for (const unsigned bin : host) right &= bin == kSamples / kBins;
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}
