// A library that is loaded and unloaded while its kernel is still queued.
#include <hip/hip_runtime.h>

static __device__ int step = 1;

static __global__ void addStep(int* counter) {
  *counter += step;
  step *= 2;
}

extern "C" void launchAddStep(int* counter) { addStep<<<1, 1>>>(counter); }
