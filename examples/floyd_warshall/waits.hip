// Floyd-Warshall with a wait after every launch. Is it needed? A stream's kernels run in order, so no:
//
//   hipcc --offload-arch=gfx90a -O2 -g examples/floyd_warshall/waits.hip -o waits
//   wavetank check --advise ./waits
//   wavetank check --advise --schedule random ./waits without
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <utility>

#include "graph.h"

__global__ void relax(const int* before, int* after, int via) {
  const int to = blockIdx.x * blockDim.x + threadIdx.x;
  const int from = blockIdx.y * blockDim.y + threadIdx.y;
  after[from * kNodes + to] =
      min(before[from * kNodes + to], before[from * kNodes + via] + before[via * kNodes + to]);
}

void check(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "%s\n", hipGetErrorString(status));
  std::exit(1);
}

int main(int argc, char** /*argv*/) {
  const bool waitsEachTime = argc == 1;
  const std::vector<int> distances = makeDistances();
  int* before = nullptr;
  int* after = nullptr;
  check(hipMallocManaged(&before, distances.size() * sizeof(int)));
  check(hipMallocManaged(&after, distances.size() * sizeof(int)));
  std::copy(distances.begin(), distances.end(), before);

  for (int via = 0; via < kNodes; ++via) {
    relax<<<dim3(kNodes / kTile, kNodes / kTile), dim3(kTile, kTile)>>>(before, after, via);
    if (waitsEachTime) check(hipDeviceSynchronize());
    std::swap(before, after);
  }
  check(hipDeviceSynchronize());  // needed: the host reads the result

  const int status = judge(before);
  check(hipFree(before));
  check(hipFree(after));
  return status;
}
