// Prints the mean microseconds for launching an empty kernel: with a wait for each, and with one for all.
// nvcc builds it too.
#ifdef __NVCC__
#define API(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define API(name) hip##name
#endif

#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void empty() {}

void require(API(Error_t) status) {
  if (status == API(Success)) return;
  std::fprintf(stderr, "failed: %s\n", API(GetErrorName)(status));
  std::exit(1);
}

double meanMicroseconds(int launches, bool waitForEach) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 1; i <= launches; ++i) {
    empty<<<1, 1>>>();
    require(API(GetLastError)());
    if (waitForEach || i == launches) require(API(DeviceSynchronize)());
  }
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / launches;
}

int main() {
  constexpr int kLaunches = 20000;
  meanMicroseconds(100, true);
  const double waited = meanMicroseconds(kLaunches, true);
  std::printf("%f %f\n", waited, meanMicroseconds(kLaunches, false));
}
