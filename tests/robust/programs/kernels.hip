#include <hip/hip_runtime.h>

#include "robust/programs/kernels.h"

__global__ void add(int* values, int count, int amount) {
  const int index = blockIdx.x * 64 + threadIdx.x;
  if (index < count) values[index] += amount;
}

__global__ void spin(int* flags) {
  __atomic_store_n(&flags[0], 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(&flags[1], __ATOMIC_ACQUIRE) == 0) continue;
}

void launchAdd(int* values, int count, int amount, hipStream_t stream) {
  add<<<(count + 63) / 64, 64, 0, stream>>>(values, count, amount);
}

void launchSpin(int* flags, hipStream_t stream) { spin<<<1, 1, 0, stream>>>(flags); }
