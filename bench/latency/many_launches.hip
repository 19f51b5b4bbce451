// Launches a small kernel as often as its argument says, and waits only at the end.
#include <hip/hip_runtime.h>

#include <cstdlib>

__global__ void increment(int* counts) { counts[threadIdx.x]++; }

int main(int argc, char** argv) {
  constexpr int kThreads = 64;
  const int launches = argc > 1 ? std::atoi(argv[1]) : 1;
  int* counts = nullptr;
  if (hipMalloc(&counts, kThreads * sizeof(int)) != hipSuccess) return 1;
  if (hipMemset(counts, 0, kThreads * sizeof(int)) != hipSuccess) return 1;
  for (int i = 0; i < launches; ++i) increment<<<1, kThreads>>>(counts);
  int first = 0;
  if (hipMemcpy(&first, counts, sizeof first, hipMemcpyDeviceToHost) != hipSuccess) return 1;
  return hipFree(counts) != hipSuccess || first != launches;
}
