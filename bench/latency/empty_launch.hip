// Prints the mean microseconds for launching an empty kernel and waiting for it.
#include <hip/hip_runtime.h>

#include <chrono>
#include <cstdio>

__global__ void empty() {}

bool launchAndWait(int times) {
  for (int i = 0; i < times; ++i) {
    empty<<<1, 1>>>();
    if (hipGetLastError() != hipSuccess || hipDeviceSynchronize() != hipSuccess) return false;
  }
  return true;
}

int main() {
  constexpr int kLaunches = 20000;
  if (!launchAndWait(100)) return 1;
  const auto start = std::chrono::steady_clock::now();
  if (!launchAndWait(kLaunches)) return 1;
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", elapsed.count() / kLaunches);
}
